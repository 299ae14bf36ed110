import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { service, workload } from "../../manifests/lint/testing/manifests.js";
import { folderWith } from "../../scenario/testing/scenario-folder.js";
import { serveApi } from "../../testing/api-server.js";
import { progressLines } from "../process/progress-lines.js";
import { run } from "../run.js";
import { failure } from "../testing/calling.js";
import { tune } from "../tune.js";
import { verify } from "../verify.js";

// A run that has consent ends here, where it would begin to change the cluster.
const { recordRun } = vi.hoisted(() => ({ recordRun: vi.fn(() => Promise.reject(new Error("The run has begun."))) }));
vi.mock("../../run/run.js", () => ({ recordRun }));

const owner = { apiVersion: "apps/v1", kind: "StatefulSet", name: "db", uid: "1", controller: true };
const POD = { metadata: { namespace: "shop", name: "db-0", ownerReferences: [owner] } };

const resource = (kind: string) => ({ kind, name: `${kind.toLowerCase()}s`, namespaced: true });

/** Allows everything, and has one Ready node with one pod on it. */
function answer({ url }, response) {
  const body = {
    resources: ["Deployment", "Service"].map(resource),
    status: { allowed: true, conditions: [{ type: "Ready", status: "True" }] },
    items: url.startsWith("/api/v1/pods") ? [POD] : [],
  };
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
}

/** `reply` is the user's answer. Without one, there is nobody to ask. */
async function usersCluster(reply?: boolean) {
  const { folder, kubeconfig } = await serveApi(answer);
  vi.stubEnv("KUBECONFIG", kubeconfig);
  vi.stubEnv("DRAINLAB_HOME", join(folder, "home"));
  onTestFinished(() => void vi.unstubAllEnvs());
  recordRun.mockClear();
  const lines: string[] = [];
  const confirm = reply === undefined ? undefined : vi.fn(() => Promise.resolve(reply));
  const events = { ...progressLines((line) => lines.push(line)), confirm };
  return { options: { context: "mock", out: join(folder, "out") }, events, lines };
}

function manifests() {
  const text = [workload(), service([{ port: 80 }])].map((object) => JSON.stringify(object)).join("\n---\n");
  return { filename: [join(folderWith({ "web.yaml": text }), "web.yaml")] };
}

describe.each([
  ["verify's copy", "Each gets: ", (options, events) => verify({ ...options, ...manifests() }, events)],
  ["tune's copy", "Each gets: ", (options, events) => tune({ ...options, ...manifests() }, events)],
  [
    "a drain",
    "shop/db-0",
    (options, events) => run(["quick"], { ...options, disruption: ["drain"], node: "a" }, events),
  ],
])("%s on a user's cluster", (_, warning, command) => {
  test.each([
    [undefined, "Nothing was created: there is no terminal to ask at. Add --yes to go on."],
    [false, "Nothing was created."],
  ])("does not start if the answer is %s", async (reply, message) => {
    const { options, events, lines } = await usersCluster(reply);
    expect(await failure(command(options, events))).toEqual({ exitCode: 2, message });
    expect(lines.join("\n")).toContain(warning);
    expect(recordRun).not.toHaveBeenCalled();
    expect(existsSync(options.out)).toBe(false);
  });

  test.each([
    ["the answer yes", true, undefined],
    ["--yes", undefined, true],
  ])("starts with %s", async (_, reply, yes) => {
    const { options, events } = await usersCluster(reply);
    await expect(command({ ...options, yes }, events)).rejects.toThrow("The run has begun.");
  });
});

test("a sample app with no drain needs no consent", async () => {
  const { options, events } = await usersCluster(false);
  await expect(run(["quick"], { ...options, disruption: ["rollout"] }, events)).rejects.toThrow("The run has begun.");
  expect(events.confirm).not.toHaveBeenCalled();
});

test.each([
  ["verify", verify],
  ["tune", tune],
])("%s records its command without the values of headers and of the body", async (name, command) => {
  const { options, events } = await usersCluster(true);
  const given = { ...options, ...manifests(), header: ["Authorization: hunter1"], body: "hunter2" };
  await expect(command(given, events)).rejects.toThrow("The run has begun.");
  const secrets = ["--header", "Authorization: [redacted]", "--body", "[redacted]"];
  const flags = ["--filename", ...given.filename, ...secrets, "--context", "mock"];
  expect(recordRun.mock.calls[0][1].command).toEqual({ name, sources: [], flags });
});
