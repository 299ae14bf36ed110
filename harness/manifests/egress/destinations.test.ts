import fc from "fast-check";
import { expect, test } from "vitest";
import { allows, opensAll, parseDestinations } from "./destinations.js";

const parse = (...texts: string[]) => parseDestinations(texts, (message) => expect.fail(message));

test.each([
  ["all", { kind: "all" }],
  ["all:443", { kind: "all", port: 443 }],
  ["DB.example.com.:5432", { kind: "host", host: "db.example.com", port: 5432 }],
  ["10.1.2.3", { kind: "network", address: "10.1.2.3", prefix: 32 }],
  ["10.0.0.0/8:443", { kind: "network", address: "10.0.0.0", prefix: 8, port: 443 }],
  ["fd00::1", { kind: "network", address: "fd00::1", prefix: 128 }],
  ["[fd00::/8]:53", { kind: "network", address: "fd00::", prefix: 8, port: 53 }],
  ["namespace/shop", { kind: "namespace", namespace: "shop" }],
  ["db.shop.svc.cluster.local:5432", { kind: "service", namespace: "shop", name: "db", port: 5432 }],
])("reads %s", (text, expected) => {
  expect(parse(text)).toEqual([{ text, ...expected }]);
});

test.each([
  ["", "expected all, a host name"],
  ["postgres://app:hunter2@db/x", '"postgres://…@db/x": expected a host and port'],
  ["a.example,b.example", "once for each"],
  ["*.example.com", "wildcard"],
  ["db:0", "a port is from 1 to 65535"],
  ["db:http", "a port is from 1 to 65535"],
  ["10.0.0.0/33", "a prefix is from 0 to 32"],
  ["10.0.0.0/", "a prefix is from 0 to 32"],
  ["10.0.0.256", "not an IPv4 address"],
  ["namespace/", "not the name of a namespace"],
  ["service/db", "NAME.NAMESPACE.svc"],
  ["db -j ACCEPT", "expected all, a host name"],
  ["localhost:5432", "the pod itself"],
])("refuses %j", (text, message) => {
  const messages: string[] = [];
  expect(parseDestinations([text], (it) => messages.push(it))).toEqual([]);
  expect(messages).toEqual([expect.stringContaining(message)]);
});

test.each([
  ["db.example.com:5432", "DB.example.com", 5432, true],
  ["db.example.com:5432", "db.example.com", 5433, false],
  ["db.example.com:5432", "db.example.com", undefined, true],
  ["example.com", "db.example.com", 80, false],
  ["10.0.0.0/8", "10.9.9.9", 80, true],
  ["10.0.0.0/8", "11.0.0.1", 80, false],
  ["fd00::/8", "[fd12::1]", 80, true],
  ["::/0", "10.0.0.1", 80, false],
  ["namespace/shop", "db-0.db.shop.svc.cluster.local", 80, true],
  ["namespace/shop", "db.shop.example.com", 80, false],
  ["db.shop.svc", "db.shop", 80, true],
  ["db.shop.svc", "cache.shop.svc", 80, false],
  ["all:443", "example.com", 80, false],
])("%s allows %s at port %s: %s", (text, host, port, expected) => {
  expect(allows(parse(text), host, port)).toBe(expected);
});

test("only `all` with no port lifts the confinement", () => {
  expect([[], ["all:443"], ["0.0.0.0/0"], ["db", "all"]].map((texts) => opensAll(parse(...texts)))).toEqual([
    false,
    false,
    false,
    true,
  ]);
});

test("any text is either read or blamed, and a host allows itself at its port alone", () => {
  fc.assert(
    fc.property(
      fc.string(),
      fc.oneof(fc.domain(), fc.ipV4()),
      fc.integer({ min: 1, max: 65534 }),
      (text, host, port) => {
        let blamed = 0;
        expect(parseDestinations([text], () => blamed++).length + blamed).toBe(1);
        const opened = parse(`${host}:${port}`);
        expect([allows(opened, host, port), allows(opened, host, port + 1)]).toEqual([true, false]);
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});
