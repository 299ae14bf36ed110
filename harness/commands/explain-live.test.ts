import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { after, eventOf, nodeOf, podOf } from "../explain/testing/objects.js";
import { serveApi } from "../testing/api-server.js";
import { drainlab } from "../testing/drainlab.js";

const DOCKER = `#!/bin/sh
case "$*" in *tasks*) echo "timeout: sending signal TERM" >&2; exit 124;; *) echo "$*";; esac`;

/** An API server that answers each path with an object, a status, or pages of items. Its clock is 5 min past the deadline. */
async function serve(routes: Record<string, object | number | object[][]>) {
  const methods = new Set();
  const { folder, kubeconfig } = await serveApi((request, response) => {
    methods.add(request.method);
    const { pathname, searchParams } = new URL(request.url, "https://127.0.0.1");
    const route = pathname.startsWith("/version") ? {} : (routes[pathname.replace("/api/v1/", "")] ?? 404);
    const page = Number(searchParams.get("continue"));
    const body = Array.isArray(route)
      ? { items: route[page], metadata: { continue: route[page + 1] && String(page + 1) } }
      : route;
    const status = typeof route === "number" ? route : 200;
    response.writeHead(status, { "content-type": "application/json", date: new Date(after(300)).toUTCString() });
    response.end(JSON.stringify(status === 200 ? body : { message: `refused with ${status}` }));
  });
  onTestFinished(() => expect([...methods]).toEqual(["GET"]));

  writeFileSync(join(folder, "docker"), DOCKER, { mode: 0o755 });
  const env = { KUBECONFIG: kubeconfig, DRAINLAB_HOME: folder, PATH: folder + delimiter + process.env.PATH };
  const explain = (...args) => drainlab(["explain", "--context", "mock", "--json", ...args], { env });
  return { explain, saved: join(folder, "saved") };
}

test("it pages through a cluster, and saves evidence that gives the same answer", async () => {
  const containers = [{ name: "app", env: [{ name: "KEY", value: "hunter2" }] }];
  const annotations = { "kubectl.kubernetes.io/last-applied-configuration": "hunter2" };
  const { explain, saved } = await serve({
    pods: [
      [podOf({ name: "well", deletionTimestamp: undefined }), podOf({ spec: { containers }, annotations })],
      [podOf({ name: "orphan", namespace: "quiet", spec: { nodeName: "deleted" } })],
      [podOf({ name: "far", spec: { nodeName: "cloud" } })],
    ],
    "nodes/worker": nodeOf("True", { providerID: "kind://docker/kind/worker" }),
    "nodes/cloud": nodeOf("Unknown", { name: "cloud" }),
    "namespaces/shop/events": [[eventOf()]],
    "namespaces/quiet/events": [[]],
  });
  const { stdout } = await explain("--save", saved);
  const live = JSON.parse(stdout);
  expect(live).toMatchObject({ at: "2025-03-01T12:05:00Z", clock: "api-server", examined: 4 });
  expect(live.pods.map(({ waitingOn }) => waitingOn)).toEqual(["runtime", "node", "node"]);
  expect(live.pods[0].next).toBe("kubectl --context mock -n shop describe pod db-0");
  expect(live.notes.join("\n")).toMatch(/--at 2025-03-01T12:05:00Z\n.*tasks\.txt\.\n.*run these on cloud/);

  const read = (file) => readFileSync(join(saved, file), "utf8");
  expect(read("pods.json")).not.toContain("hunter2");
  expect(read("nodes/worker/kubelet.log")).toMatch(/^exec worker timeout .* journalctl -u kubelet/);
  expect(read("nodes/worker/tasks.txt")).toContain("sending signal TERM");

  const again = await drainlab(["explain", "-f", saved, "--at", live.at, "--json"]);
  expect(JSON.parse(again.stdout).pods).toEqual(JSON.parse(stdout.replaceAll(" --context mock", "")).pods);
  expect(await explain("--save", saved)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("not empty") });
});

test("it does without a node and events that it may not read, but not without pods", async () => {
  const { explain } = await serve({
    pods: 403,
    "namespaces/shop": {},
    "namespaces/shop/pods/db-0": podOf(),
    "nodes/worker": 403,
    "namespaces/shop/events": 403,
  });
  const { pods, notes } = JSON.parse((await explain("db-0")).stdout);
  expect(pods).toMatchObject([{ waitingOn: "unknown", cannotTell: { length: 2 } }]);
  expect(notes).toContain("Could not read nodes: refused with 403");
  expect(await explain("db-1")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('no pod "db-1"') });
  expect(await explain("-A")).toMatchObject({ exitCode: 4, stderr: expect.stringContaining("with -n") });
});
