import { describe, expect, test } from "vitest";
import { other } from "../lint/testing/manifests.js";
import { env, planned, runner, serviceOf, setting, THEIRS, web } from "../testing/planned.js";
import { whatIsBlocked } from "./addresses.js";

const DB = [runner("db"), serviceOf("db")];
const calling = (DB_HOST: string) => web({ container: env({ DB_HOST }) });
const fates = async (...given: Parameters<typeof planned>) =>
  (await planned(...given)).copy.addresses.map(({ fate, address, where }) => `${fate} ${address} ${where.join()}`);

describe("where the objects name no namespace", () => {
  test.each([
    ["db.shop.svc", "db.trial.svc"],
    ["db-0.db.shop.svc.cluster.local:5432", "db-0.db.trial.svc.cluster.local:5432"],
    ["db.shop:5432", "db.trial:5432"],
  ])("%s leads to the copy, and the plan says so", async (address, moved) => {
    const { text, notes, copy } = await planned([...calling(address), ...DB], THEIRS);
    expect(text).toContain(`"${moved}"`);
    expect(notes).toMatch(/Rewritten to the copy's own Service: db\.shop.*deployment\/web \(DB_HOST\)/);
    expect(whatIsBlocked(copy)).toBeUndefined();
  });

  test.each(["db.com", "db.io:443", "cache.shop.svc", "db.shop.example.com"])("%s is outside", async (address) => {
    expect(await fates([...calling(address), ...DB])).toEqual([`blocked ${address} deployment/web (DB_HOST)`]);
  });

  test("a Service that --allow-egress names is the real one, but all does not name it", async () => {
    const input = [...calling("db.data.svc"), ...DB];
    expect(await fates(input, { allow: ["db.data.svc"] })).toEqual(["allowed db.data.svc deployment/web (DB_HOST)"]);
    expect((await planned(input, { allow: ["all"] })).text).toContain("db.trial.svc");
  });

  test("an ExternalName does not come to lead to itself", async () => {
    const alias = other("Service", { type: "ExternalName", externalName: "db.data.svc" }, { name: "db" });
    const input = [
      ...calling("db"),
      alias,
      { ...setting("ConfigMap", "c"), metadata: { name: "c", namespace: "data" } },
    ];
    expect((await planned(input)).made.get("service/db")?.spec).toEqual(alias.spec);
    expect(await fates(input)).toEqual(["blocked db.data.svc service/db (externalName)"]);
  });
});

test("a Service of the same name in another namespace than the input's is outside", async () => {
  const db = [runner("db"), serviceOf("db", {}, { namespace: "shop" })];
  expect(await fates([...calling("db.data.svc"), ...db])).toEqual(["blocked db.data.svc deployment/web (DB_HOST)"]);
});

test("a migration hook runs, and its database is blocked until the flag that the plan gives opens it", async () => {
  const metadata = { annotations: { "helm.sh/hook": "pre-install" } };
  const container = env({ DATABASE_URL: "postgres://me:marker@pg.prod.example/shop" });
  const input = [...web(), runner("migrate", { kind: "Job", metadata, container })];
  const { names, notes, copy } = await planned(input);
  expect(names).toContain("job/migrate");
  expect(notes).toContain(
    "Blocked: pg.prod.example:5432, in job/migrate (DATABASE_URL); --allow-egress pg.prod.example:5432 opens it",
  );
  expect(notes).not.toContain("marker");
  expect(whatIsBlocked(copy)).toMatch(/no way out.*job\/migrate.*--allow-egress pg\.prod\.example:5432/);
  const opened = await planned(input, { allow: ["pg.prod.example:5432"] });
  expect(opened.notes).toContain("Allowed by --allow-egress: pg.prod.example:5432, in job/migrate");
  expect(whatIsBlocked(opened.copy)).toBeUndefined();
  expect((await planned(input, { allow: ["pg.prod.example:80"] })).notes).toContain("Blocked: pg.prod.example:5432");
});

const bare = other("Service", { ports: [{ port: 81 }] }, { name: "old" });
const slice = { addressType: "IPv6", endpoints: [{ addresses: ["fd00::1"] }], ports: [{ port: 81 }] };
test.each<[string, object, object[]]>([
  ["a.example.com:81 deployment/web (args)", { container: { args: ["--to", "a.example.com:81"] } }, []],
  ["db.data.svc deployment/web (DB)", { container: env({ NS: "data", DB: "db.$(NS).svc" }) }, []],
  ["10.1.1.1:53 deployment/web (dnsConfig)", { pod: { dnsConfig: { nameservers: ["10.1.1.1"] } } }, []],
  [
    "10.1.1.1 deployment/web (hostAliases)",
    { pod: { hostAliases: [{ ip: "10.1.1.1", hostnames: ["erp.corp"] }] }, container: env({ A: "http://erp.corp" }) },
    [],
  ],
  ["a.example.com:443 configmap/c (k)", {}, [setting("ConfigMap", "c", { data: { k: "a\nb https://a.example.com" } })]],
  [
    "10.1.1.1:81 endpoints/old (addresses)",
    {},
    [bare, setting("Endpoints", "old", { subsets: [{ addresses: [{ ip: "10.1.1.1" }], ports: [{ port: 81 }] }] })],
  ],
  ["[fd00::1]:81 endpointslice/old (addresses)", {}, [setting("EndpointSlice", "old", slice)]],
  [
    "kubernetes.default.svc:443 deployment/web (has an RBAC role)",
    { pod: { serviceAccountName: "a" } },
    [
      setting("ServiceAccount", "a"),
      setting("RoleBinding", "a", { subjects: [{ kind: "ServiceAccount", name: "a" }] }),
    ],
  ],
])("lists %s", async (line, parts, objects) => {
  expect(await fates([...web(parts), ...objects])).toEqual([`blocked ${line}`]);
});

test("says which names lead nowhere", async () => {
  const { notes } = await planned([...calling("cache:6379"), bare]);
  expect(notes).toMatch(/Leads nowhere.*--with.*: cache:6379, in deployment\/web \(DB_HOST\)/);
  expect(notes).toMatch(/Leads nowhere.*: old, in service\/old \(no selector and no endpoints\)/);
});

test("says where a Secret has an address, and shows no part of its value", async () => {
  const secret = setting("Secret", "s", {
    data: { a: btoa("https://marker.example.com/x") },
    stringData: { b: "db.marker.svc", c_host: "marker.example.org", d_host: "marker:81" },
  });
  const { copy, notes, text } = await planned([...web(), ...DB, secret], { allow: ["marker.example.org"] });
  expect(text).toContain("db.trial.svc");
  expect(notes).toContain("Blocked: an address in secret/s (a); --allow-egress HOST:PORT opens it");
  expect(notes).toContain("Rewritten to the copy's own Service: an address in secret/s (b)");
  expect(notes).toContain("Allowed by --allow-egress: an address in secret/s (c_host)");
  expect(notes + JSON.stringify(copy.addresses) + whatIsBlocked(copy)).not.toContain("marker");
});
