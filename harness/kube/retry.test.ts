import { readFileSync } from "node:fs";
import { request } from "node:https";
import { ApiException } from "@kubernetes/client-node";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { NEVER } from "../basics/wait.js";
import { evict } from "../disruption/node/eviction.js";
import { serveApi } from "../testing/api-server.js";
import { noControlPlane, useControlPlane } from "../testing/control-plane.js";
import { connectApi, describeApiError, withRetries } from "./api.js";
import { pauseMs } from "./outage.js";
import { openResponse } from "./raw-api.js";

const namespace = "default";
const podOf = (name: string) => ({ metadata: { name }, spec: { containers: [{ name: "app", image: "app" }] } });

test("a pause is never shorter than Retry-After, in seconds or as a time on the server's clock", () => {
  const property = fc.property(
    fc.nat(600),
    fc.integer({ min: 1, max: 2000 }),
    fc.nat(2e9),
    (seconds, failures, now) => {
      const [date, later] = [now, now + seconds].map((at) => new Date(at * 1000).toUTCString());
      for (const value of [String(seconds), later]) {
        const pause = pauseMs(new ApiException(429, "", "", { "retry-after": value, date }), failures);
        expect(pause).toBeGreaterThanOrEqual(Math.max(seconds * 1000, 200));
        expect(pause).toBeLessThanOrEqual(Math.max(seconds * 1000, 1000));
      }
    },
  );
  fc.assert(property, { seed: 1 });
});

describe.skipIf(noControlPlane)("calls through a proxy that fails", () => {
  const plane = useControlPlane();

  /** Each fault hits one request, in turn. A function runs once the server has answered, and that answer is lost. */
  async function through(...faults: (number | [number, object] | (() => unknown))[]) {
    const seen: { method: string; atMs: number }[] = [];
    const { kubeconfig } = await serveApi((incoming, response) => {
      const { method, url } = incoming;
      seen.push({ method, atMs: performance.now() });
      const fault = faults.shift();
      if (fault && typeof fault !== "function") return response.writeHead(...([fault].flat() as [number])).end("no");
      const headers = { ...incoming.headers, authorization: `Bearer ${plane.tokens.admin}` };
      const passed = request(plane.server + url, { method, headers, ca: readFileSync(plane.cert) }, async (answer) => {
        if (!fault) return answer.pipe(response.writeHead(answer.statusCode, answer.headers));
        answer.resume();
        await fault();
        response.destroy();
      });
      incoming.pipe(passed);
    });
    return { api: withRetries(connectApi(kubeconfig)), seen };
  }
  const lost = () => undefined;
  const create = (name: string) => plane.call("POST", "/api/v1/namespaces/default/pods", podOf(name));
  const exists = (name: string) =>
    plane.call("GET", `/api/v1/namespaces/default/pods/${name}`).then(Boolean, () => false);

  test("wait as long as Retry-After says, and outlast the refusals of a server that has just started", async () => {
    const { api, seen } = await through([429, { "retry-after": "1" }], 503, 403);
    expect((await api.core.readNamespace({ name: "default" })).metadata.name).toBe("default");
    expect(seen).toHaveLength(4);
    expect(seen[1].atMs - seen[0].atMs).toBeGreaterThan(990);
  });

  test.each([401, 403, 500, [429, { "retry-after": "3600" }]].map((it) => [it]))(
    "do not try again after %j",
    async (fault) => {
      const { api, seen } = await through(fault);
      const error = await api.version.getCode().catch((error) => error);
      expect(describeApiError(error)).toContain(`HTTP ${[fault].flat()[0]}`);
      expect(seen).toHaveLength(1);
    },
  );

  test("are not retried for a watch, which must notice the interruption", async () => {
    const { api, seen } = await through(503);
    await expect(openResponse(api, "/api/v1/pods?watch=true", { signal: NEVER })).rejects.toMatchObject({ code: 503 });
    expect(seen).toHaveLength(1);
  });

  test("stop waiting at an interruption", async () => {
    const interrupted = new AbortController();
    const { api, seen } = await through(() => interrupted.abort());
    await expect(withRetries(api, { signal: interrupted.signal }).version.getCode()).rejects.toThrow("hang up");
    expect(seen).toHaveLength(1);
  });

  test("count a creation whose answer was lost as done, unless the object is somebody else's", async () => {
    const mine = await (await through(lost)).api.core.createNamespacedPod({ namespace, body: podOf("mine") });
    expect(mine.metadata.uid).toBe((await plane.call("GET", "/api/v1/namespaces/default/pods/mine")).metadata.uid);

    await create("theirs");
    const clash = (await through(lost)).api.core.createNamespacedPod({ namespace, body: podOf("theirs") });
    await expect(clash).rejects.toMatchObject({ code: 409 });
  });

  test("evict or delete a pod again, but never the next pod of the same name", async () => {
    const replace = () => create("db-0");
    const evicting = await through(lost);
    expect(await evict(evicting.api, await create("db-0"))).toBeUndefined();
    expect(evicting.seen).toHaveLength(2);

    const { uid } = (await replace()).metadata;
    const pod = { namespace, name: "db-0" };
    await (await through(replace)).api.core.deleteNamespacedPod({ ...pod, body: { preconditions: { uid } } });
    await expect((await through(replace)).api.core.deleteNamespacedPod(pod)).rejects.toThrow("hang up");
    expect(await exists("db-0")).toBe(true);
  });

  test("leave a budget's refusal of an eviction as it is", async () => {
    const metadata = { name: "guarded", labels: { app: "guarded" } };
    const pod = await plane.call("POST", "/api/v1/namespaces/default/pods", { ...podOf(""), metadata });
    const status = { phase: "Running", conditions: [{ type: "Ready", status: "True" }] };
    await plane.call("PATCH", "/api/v1/namespaces/default/pods/guarded/status", { status });
    const spec = { minAvailable: 1, selector: { matchLabels: metadata.labels } };
    await plane.apply([{ apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata, spec }]);
    const { api, seen } = await through();
    expect(await evict(api, pod)).toContain("disruption budget");
    expect(seen).toHaveLength(1);
  });
});
