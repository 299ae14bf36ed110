import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { packageFile } from "../../basics/package-files.js";
import { budget, runs, sleeps, workload } from "../../manifests/lint/testing/manifests.js";
import { SERVICE, verify } from "../../plan/own-service/testing/verify.js";
import { planVerify } from "../../plan/own-service/verify.js";
import { tell } from "../causes/testing/story.js";
import { findingsOf } from "../findings/table.js";
import { examine, insert, record } from "../testing/record.js";
import { KILLED, timeOf, under } from "../testing/script.js";
import { running, seeing } from "../testing/servers.js";
import { unsigned } from "../testing/users.js";
import { applied, documentsIn, fixWith, hasKubectl, patchesFor, patchFor, recorded } from "./testing/patched.js";

const WAIT = { kind: "wait", seconds: 7 } as const;
const QUIT = "nginx -s quit; while [ -e /run/nginx.pid ]; do sleep 0.2; done";
const selector = { matchLabels: { app: "web" } };
const web = (container = {}, spec = {}, kind = "Deployment") =>
  workload({ kind, container, spec: { selector, ...spec } });

async function after(objects, edits, version?: string) {
  const patch = await patchFor(objects, edits, version);
  return { patch, ...(await applied(objects, patch.text)) };
}

describe.skipIf(!hasKubectl)("verify --patch takes the patch", () => {
  test.each(["Deployment", "StatefulSet", "DaemonSet", "Rollout"])("of a %s", async (kind) => {
    const edits = [WAIT, { kind: "grace", seconds: 45 }, { kind: "min-ready", seconds: 9 }];
    const { patch, spec, pod } = await after([web({ lifecycle: undefined }, {}, kind)], edits);
    expect(documentsIn(patch.text)).toMatchObject([{ kind, metadata: { name: "web" } }]);
    expect(patch).toMatchObject({ file: "patch.yaml", isEnough: true });
    expect(spec.minReadySeconds).toBe(9);
    expect(pod).toMatchObject({
      terminationGracePeriodSeconds: 45,
      containers: [{ ports: [{}], lifecycle: sleeps(7) }],
    });
  });

  test.each([
    ["Deployment", { strategy: { type: "Recreate" } }, "strategy"],
    ["DaemonSet", {}, "updateStrategy"],
    ["Rollout", { strategy: { canary: { maxUnavailable: 2, maxSurge: 0 } } }, "strategy"],
  ])("that starts a new pod of a %s first", async (kind, before, field) => {
    const { spec } = await after([web({}, before, kind)], [{ kind: "surge" }]);
    expect(spec[field].rollingUpdate).toEqual({ maxUnavailable: 0, maxSurge: 1 });
    expect(spec[field].type).not.toBe("Recreate");
  });

  test("of a Rollout whose template is in a Deployment", async () => {
    const rollout = web({}, { template: undefined, workloadRef: { kind: "Deployment", name: "base" } }, "Rollout");
    const base = workload({ metadata: { name: "base" }, spec: { selector, replicas: 0 } });
    const { patch, spec, pod } = await after([rollout, base], [WAIT, { kind: "replicas", count: 3 }]);
    expect(documentsIn(patch.text).map(({ kind, metadata }) => `${kind}/${metadata.name}`)).toEqual([
      "Deployment/base",
      "Rollout/web",
    ]);
    expect([spec.replicas, pod.containers[0].lifecycle]).toEqual([3, sleeps(7)]);
  });

  const script = { kind: "hook-script", script: QUIT };
  test.each([
    ["replaces the sleep program", runs("sleep", "2"), [WAIT], "v1.30.0", sleeps(7)],
    ["uses that program before 1.30", sleeps(2), [WAIT], "v1.29.4", runs("sleep", "7")],
    [
      "waits before a hook that does more",
      runs("/stop", "a b"),
      [WAIT],
      undefined,
      runs("sh", "-c", 'sleep 7; exec "$@"', "sh", "/stop", "a b"),
    ],
    [
      "replaces a hook that failed",
      { preStop: { httpGet: { port: 1 } } },
      [{ ...WAIT, replacesHook: true }],
      undefined,
      sleeps(7),
    ],
    ["ends the hook with a script", sleeps(2), [script, WAIT], undefined, runs("sh", "-c", `sleep 7; ${QUIT}`)],
    ["keeps the wait before a script", sleeps(4), [script], undefined, runs("sh", "-c", `sleep 4; ${QUIT}`)],
    [
      "keeps a hook between the two",
      runs("/stop"),
      [WAIT, script],
      undefined,
      runs("sh", "-c", `sleep 7; "$@"; ${QUIT}`, "sh", "/stop"),
    ],
  ])("that %s", async (_, lifecycle, edits, version, expected) => {
    expect((await after([web({ lifecycle })], edits, version)).pod.containers[0].lifecycle).toEqual(expected);
  });

  test("of a pod with several containers, which stay in their order", async () => {
    const containers = [
      { name: "logs" },
      { name: "mesh", lifecycle: runs("/drain") },
      { name: "server", ports: [{ containerPort: 80 }], args: ["serve"] },
      { name: "proxy", lifecycle: sleeps(25) },
    ];
    const { pod } = await after([workload({ pod: { containers } })], [WAIT, { kind: "args", args: ["--slowly"] }]);
    expect(pod.containers).toMatchObject([
      { name: "logs", lifecycle: sleeps(7) },
      containers[1],
      { name: "server", args: ["serve", "--slowly"], lifecycle: sleeps(7) },
      { name: "proxy", lifecycle: sleeps(32) },
    ]);
    expect(pod.terminationGracePeriodSeconds).toBe(42);
  });

  test("with two values for one flag, of which the larger comes last", async () => {
    const edits = ["--timeout=120", "--timeout=45"].map((flag) => ({ kind: "args", args: [flag] }));
    const { pod } = await after([workload({ container: { args: ["serve"] } })], edits);
    expect(pod.containers[0].args).toEqual(["serve", "--timeout=45", "--timeout=120"]);
  });

  test("that spreads the pods", async () => {
    const { pod } = await after([web()], [{ kind: "spread" }]);
    expect(pod.topologySpreadConstraints).toMatchObject([{ maxSkew: 1, labelSelector: selector }]);
  });

  test("that goes on top of the user's own", async () => {
    const objects = [web({ lifecycle: undefined })];
    const own = JSON.stringify({
      spec: { template: { spec: { containers: [{ name: "web", lifecycle: runs("sleep", "1") }] } } },
    });
    const fixes = [fixWith(WAIT)];
    const [asIs, , patched] = patchesFor(recorded((await applied(objects, own)).plan), [fixes, fixes, fixes]);
    expect([asIs.file, asIs.goesOnTop]).toEqual(["patches/web-as-is.yaml", undefined]);
    expect(patched).toMatchObject({
      file: "patches/web-patched.yaml",
      goesOnTop: true,
      text: expect.stringContaining("on top"),
    });
    expect((await applied(objects, own, patched.text)).pod.containers[0].lifecycle).toEqual(sleeps(7));
  });
});

describe.skipIf(!hasKubectl)("the findings of a record mend", () => {
  const fixesOf = (fixables) => fixables.map(({ fix }) => fix);

  function killedWhileListening(trial) {
    const written = unsigned({
      trial: { workload: trial.workload },
      settings: { ...trial.settings, graceSeconds: 8 },
      pod: KILLED,
    });
    const listening = { type: "listener", pod: "a-1", openAtMs: timeOf(1, 17_900) };
    const exit = {
      type: "container-exit",
      pod: "a-1",
      container: "container-0",
      code: 137,
      exitedAtMs: timeOf(1, 17_950),
    };
    return insert(insert(written, "own", "probe", 17_900, listening), "own", "kubernetes", 17_950, exit);
  }

  test("no exec before a command that runs only after the server", async () => {
    const container = { name: "app", command: ["sh", "-c", "node server.js; ./leave.sh"], lifecycle: undefined };
    const [trial] = recorded(await verify([workload({ container, spec: { selector } }), SERVICE]));
    const seen = seeing(killedWhileListening(trial), [running("app", "sh -c", "node server.js")]);
    const { result, fixables } = examine(seen);
    expect(result.findings[0].fix).toMatch(/^End the script with exec and the server's command/);
    const [patch] = patchesFor([trial], [fixesOf(fixables)]);
    expect(patch.text).not.toContain("leave.sh");
    expect(patch.isEnough).toBe(false);
  });

  test("both the shell and the missing hook of the tutorial's service", async () => {
    const file = packageFile("docs/tutorial/checkout.yaml");
    const [trial] = recorded(await planVerify({ manifests: [file] }));
    const { result, fixables } = examine(killedWhileListening(trial));
    expect(result.workload).not.toHaveProperty("outline");
    expect(result.findings[0].changes[0]).toEqual({
      where: "in the container",
      code: 'command: ["sh", "-c", "exec node /app/server.js"]',
    });

    const [patch] = patchesFor([trial], [fixesOf(fixables)]);
    const mended = await applied(readFileSync(file, "utf8"), patch.text);
    expect(patch.isEnough).toBe(true);
    expect(mended.pod.containers).toMatchObject([
      { command: ["sh", "-c", "exec node /app/server.js"], lifecycle: sleeps(5) },
    ]);
    expect(mended.trial.workload.lint.filter(({ severity }) => severity !== "info")).toEqual([]);
  });

  async function afterEmptyService(objects, step) {
    const [trial] = recorded(await verify([...objects, SERVICE], { disruptions: [step] }));
    const refused = { atMs: 500, error: "ECONNREFUSED", to: null };
    const { examined } = tell({ step, alone: true, signalMs: 90, exit: { ms: 100, code: 0 }, requests: [refused] });
    const own = { ...examined.trial, app: "user", workload: trial.workload, settings: trial.settings };
    const [patch] = patchesFor([trial], [fixesOf(findingsOf({ ...examined, trial: own }))]);
    return applied(objects, patch.text);
  }

  test("a drain of the only replica, with a second one and a budget", async () => {
    const only = workload({ metadata: { namespace: "shop" }, spec: { selector, replicas: 1 } });
    const { spec, budgets } = await afterEmptyService([only], "drain");
    expect([spec.replicas, ...budgets.map((it) => it.spec)]).toEqual([2, { maxUnavailable: 1, selector }]);
  });

  test("a rollout of a StatefulSet's only replica, with a second one", async () => {
    expect((await afterEmptyService([web({}, { replicas: 1 }, "StatefulSet")], "rollout")).spec.replicas).toBe(2);
  });

  test("a budget that allows no eviction", async () => {
    const objects = [web(), { ...budget({ minAvailable: 2 }, { name: "keep" }), apiVersion: "policy/v1" }];
    const [trial] = recorded(await verify([...objects, SERVICE], { disruptions: ["drain"] }));
    const settlement = { outcome: "blocked", budgets: ["keep"], detail: "429" };
    const { fixables } = examine(
      record(under("drain", { trial: { workload: trial.workload }, pod: null, settlement })),
    );
    const { budgets } = await applied(objects, patchesFor([trial], [fixesOf(fixables)])[0].text);
    expect(budgets.map(({ metadata, spec }) => [metadata.name, spec])).toEqual([
      ["keep", { maxUnavailable: 1, selector }],
    ]);
  });
});
