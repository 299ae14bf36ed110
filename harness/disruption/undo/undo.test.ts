import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { sleep } from "../../basics/wait.js";
import { createNamespace } from "../../cluster/namespaces.js";
import { connectUsersCluster } from "../../cluster/users-cluster.js";
import { noControlPlane, useControlPlane } from "../../testing/control-plane.js";
import { until } from "./testing/shipped-roles.js";
import { clearSamples } from "./undo.js";

describe.skipIf(noControlPlane)("between two rounds of samples", { timeout: 120_000 }, () => {
  // With no controller and no kubelet, a namespace never goes, and a pod on a node goes only by force.
  const plane = useControlPlane();

  test("the next round waits for the pods of the last, and not for its namespaces", async () => {
    vi.stubEnv("KUBECONFIG", plane.kubeconfig);
    const found = await connectUsersCluster({ context: "admin" }, join(plane.folder, "home"));
    const cluster = { ...found, can: { ...found.can, clearAnyRun: true } };
    await createNamespace(cluster, "round-1", "run");
    const pods = "/api/v1/namespaces/round-1/pods";
    const containers = [{ name: "app", image: "app" }];
    await plane.call("POST", pods, { metadata: { name: "running" }, spec: { containers, nodeName: "worker" } });
    await plane.call("POST", pods, { metadata: { name: "held", finalizers: ["test/holds"] }, spec: { containers } });

    const cleared = clearSamples(cluster).then(() => "cleared");
    const left = async () => (await plane.call("GET", pods)).items.map(({ metadata }) => metadata);
    await until(async () => expect(await left()).toMatchObject([{ name: "running", deletionGracePeriodSeconds: 1 }]));
    expect(await Promise.race([cleared, sleep(1000)])).toBeUndefined();

    await plane.call("DELETE", `${pods}/running`, { gracePeriodSeconds: 0 });
    await cleared;
    expect((await plane.call("GET", "/api/v1/namespaces/round-1")).status.phase).toBe("Terminating");
  });
});
