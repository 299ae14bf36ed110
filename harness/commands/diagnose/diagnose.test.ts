import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { execaNode } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse, stringify } from "yaml";
import { CLIENT, lineOf } from "../../access-log/testing/lines.js";
import { packageFile } from "../../basics/package-files.js";
import * as story from "../../diagnose/testing/story.js";
import { runFolder } from "../../testing/drainlab.js";
import { allTextIn } from "../../testing/users-cluster.js";
import { diagnose } from "./diagnose.js";

const REQUESTS = story.logOf(story.rollout({ exits: 0.1 }));
const FAILED = REQUESTS.filter(({ status }) => status === 502).length;
const textOf = (requests, format = "ingress-nginx") =>
  requests.map((request) => `${lineOf(format, request)}\n`).join("");
const listOf = (items) => ({ apiVersion: "v1", kind: "List", items });

/** A folder with the evidence of one rollout. */
function incident(files = {}) {
  const { folder, remove } = runFolder();
  onTestFinished(remove);
  const path = (name) => join(folder, name);
  mkdirSync(path("k8s"));
  const usual = {
    "access.log": textOf(REQUESTS),
    "events.json": JSON.stringify(listOf(story.deletions())),
    "k8s/cart.yaml": stringify(listOf(story.manifestsOf()), { aliasDuplicateObjects: false }),
  };
  for (const [name, content] of Object.entries({ ...usual, ...files })) writeFileSync(path(name), content);
  const all = {
    accessLog: [path("access.log")],
    events: [path("events.json")],
    filename: [path("k8s")],
    out: path("out"),
  };
  return {
    path,
    answer: async (options = {}) => (await diagnose({ ...all, ...options }, { note() {} })).incident,
    cli: (args, options = {}) =>
      execaNode(packageFile("bin/drainlab.js"), args, { cwd: folder, reject: false, ...options }),
  };
}

test("the command prints the answer, and writes a page and a scenario that its next command accepts", async () => {
  const { path, cli } = incident();
  const { exitCode, stdout, stderr } = await cli(
    "diagnose --access-log access.log --events events.json -f k8s/ --out incident".split(" "),
  );
  expect(exitCode, stderr).toBe(0);
  expect(stdout).toMatch(
    /routed-after-close \(inferred\)[^]*cut-in-flight \(inferred\)[^]*Route lag: [\d.]+ s, measured/,
  );
  expect(stdout).toContain("npx drainlab run incident/scenario.yaml");
  expect(parse(readFileSync(path("incident/scenario.yaml"), "utf8")).workload).toEqual({
    manifests: ["../k8s"],
    name: "deployment/cart",
  });
  expect((await cli(["run", "incident/scenario.yaml", "--dry-run"])).stdout).toContain(
    "incident/broken/rollout, incident/fixed/rollout",
  );

  const everything = stdout + stderr + allTextIn(path("incident"));
  for (const secret of [CLIENT.address, "secret-query", CLIENT.agent]) expect(everything).not.toContain(secret);
});

test("a gzipped log on stdin is enough, and --json prints what is written", async () => {
  const { path, cli } = incident();
  const { stdout } = await cli(["diagnose", "--access-log", "-", "--json", "--out", "out"], {
    input: gzipSync(textOf(REQUESTS)),
  });
  expect(JSON.parse(stdout)).toMatchObject({
    failed: FAILED,
    routeLagIs: "lower-bound",
    reproduction: { workload: "sample" },
  });
  expect(readFileSync(path("out/diagnosis.json"), "utf8").trim()).toBe(stdout);
});

test.each(["ingress-nginx", "traefik-json", "traefik-common", "envoy", "envoy-json", "istio", "alb"])(
  "%s gives the same causes",
  async (format) => {
    const { failed, causes, routeLagSeconds } = await incident({ "access.log": textOf(REQUESTS, format) }).answer();
    expect([failed, Object.keys(causes)]).toEqual([FAILED, ["routed-after-close", "cut-in-flight"]]);
    expect(Math.abs(routeLagSeconds - 2)).toBeLessThan(1);
  },
);

test.each([
  ["YAML", (events) => stringify(listOf(events))],
  ["the objects of a watch", (events) => events.map((it) => JSON.stringify(it, undefined, 4)).join("\n")],
  [
    "PowerShell's UTF-16",
    (events) =>
      Buffer.from(`\uFEFF${JSON.stringify(listOf(events), undefined, 4).replaceAll("\n", "\r\n")}`, "utf16le"),
  ],
  [
    "events.k8s.io",
    (events) =>
      JSON.stringify(
        listOf(
          events.map(({ involvedObject, message, firstTimestamp, ...rest }) => {
            return {
              ...rest,
              apiVersion: "events.k8s.io/v1",
              regarding: involvedObject,
              note: message,
              deprecatedFirstTimestamp: firstTimestamp,
            };
          }),
        ),
      ),
  ],
])("events as %s read the same", async (_, save) => {
  const [usual, saved] = [
    await incident().answer(),
    await incident({ "events.json": save(story.deletions()) }).answer(),
  ];
  expect(saved.pods).toEqual(usual.pods);
  expect(saved.routeLagIs).toBe("measured");
});

test("--service picks one service, and not another whose name begins alike", async () => {
  const others = story.logOf([{ ip: 30, rejects: 0 }]).map((request) => ({ ...request, service: "shop-cart-api-80" }));
  const { answer } = incident({ "access.log": textOf([...others, ...REQUESTS]) });
  expect((await answer()).services).toHaveLength(2);
  expect(await answer({ service: "cart" })).toMatchObject({ failed: FAILED, services: [{ name: "shop-cart-80" }] });
});

describe("--out", () => {
  test("a second diagnosis replaces the first, with a scenario that no longer holds", async () => {
    const { path, answer } = incident();
    await answer();
    expect((await answer({ until: story.timeAt(30) })).reproduction).toBeNull();
    expect(existsSync(path("out/scenario.yaml"))).toBe(false);
  });

  test("a scenario that the user changed stays", async () => {
    const { path, answer } = incident();
    await answer();
    appendFileSync(path("out/scenario.yaml"), "repeat: 5\n");
    await expect(answer()).rejects.toThrow("has a scenario.yaml that you wrote or changed");
    expect(readFileSync(path("out/scenario.yaml"), "utf8")).toContain("repeat: 5");
  });

  test.each(["report.html", "diagnosis.json"])("so does another %s", async (name) => {
    const { path, answer } = incident({ [`k8s/${name}`]: "{}" });
    await expect(answer({ out: path("k8s") })).rejects.toThrow(`has a ${name} that diagnose did not write`);
  });
});

test.each([
  [{ since: "last tuesday" }, {}, "--since: expected a time with its zone"],
  [{ since: "2025-03-05T00:00Z", until: "2025-03-04T00:00Z" }, {}, "--until: is before --since"],
  [{ since: "2025-03-05T00:00Z" }, {}, "no request in that time; it goes from 2025-03-04T1"],
  [{ service: "shop-crat-80" }, {}, 'the log has no service "shop-crat-80"; did you mean "shop-cart-80"?'],
  [{ service: "search", since: "2025-03-04T00:00Z" }, {}, 'the log has no service "search"'],
  [{ workload: "search" }, {}, '--workload: there is no workload "search"'],
  [{ workload: "cart", filename: undefined }, {}, "--workload: is for manifests"],
  [{ accessLog: ["-"], events: ["-"] }, {}, "only one of the log, the events and the manifests can come from stdin"],
  [{}, { "events.json": "" }, "events.json: there is no Event or Pod in it"],
  [
    {},
    { "events.json": "LAST SEEN   TYPE     REASON\n5m   Normal   Killing\n" },
    /events.json:1 .*run kubectl get with -o json/,
  ],
  [
    {},
    { "events.json": stringify({ ...story.deletions()[0], firstTimestamp: "yesterday" }) },
    /events.json:\d+ +firstTimestamp: expected a time/,
  ],
  [{}, { "access.log": "apiVersion: v1\nkind: List\n" }, /access\.log.* access log/],
])("%o with %o is refused, and nothing is written", async (options, files, message) => {
  const { path, answer } = incident(files);
  await expect(answer(options)).rejects.toThrow(message);
  expect(existsSync(path("out"))).toBe(false);
});
