import { expect, onTestFinished, test, vi } from "vitest";
import { NEVER } from "../../basics/wait.js";
import { connectUsersCluster } from "../../cluster/users-cluster.js";
import { command } from "../../disruption/command/command.js";
import type { DisruptionTarget } from "../../disruption/disruption.js";
import { Problems } from "../../input/problems.js";
import { readWatch } from "../../plan/options/watch.js";
import { serveApi } from "../../testing/api-server.js";
import { planWatch } from "./watch-plan.js";

/** A ready pod of an Argo Rollout, which keeps a ReplicaSet for each revision. */
const podOf = (revision: string, index: number) => ({
  metadata: {
    uid: `${revision}-${index}`,
    ownerReferences: [{ apiVersion: "apps/v1", kind: "ReplicaSet", name: `checkout-${revision}`, uid: revision }],
  },
  spec: { terminationGracePeriodSeconds: 45, containers: [{ name: "app", ports: [{ containerPort: 8080 }] }] },
  status: { conditions: [{ type: "Ready", status: "True" }] },
});
const podsOf = (...revisions: string[]) => new Map(revisions.map(podOf).map((pod) => [pod.metadata.uid, pod]));

const ROUTES = {
  "/version": {},
  "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews": { status: { allowed: true } },
  "/api/v1/namespaces/shop/services/checkout": {
    spec: { selector: { app: "checkout" }, clusterIP: "10.96.0.7", ports: [{ port: 80, targetPort: 8080 }] },
  },
  "/api/v1/namespaces/shop/pods": { items: [...podsOf("old", "old").values()] },
};

/** Watches two old pods under a command that leaves `revisions`. `edit` gets each pod with its revision. */
async function watchRollout(revisions: string[], timeout: string, { controllers = [], edit = undefined } = {}) {
  function edited(...names: string[]) {
    const pods = podsOf(...names);
    [...pods.values()].forEach((pod, index) => edit?.(pod, names[index]));
    return pods;
  }
  const { folder, kubeconfig } = await serveApi((request, response) => {
    const body = ROUTES[request.url.split("?")[0]];
    response.writeHead(body ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(body ?? {}));
  });
  vi.stubEnv("KUBECONFIG", kubeconfig);
  onTestFinished(() => void vi.unstubAllEnvs());
  const cluster = await connectUsersCluster({ context: "mock" }, folder);

  const problems = new Problems();
  const options = await readWatch("checkout", { duration: "1s", timeout }, problems);
  problems.throwIfAny();
  const view = {
    pods: edited("old", "old"),
    controllers: new Map(controllers.entries()),
    stopping: new Set(),
    otherRevisions: () => [],
    watchHealth: () => "healthy",
    get endpoints() {
      return [...view.pods.keys()].map((pod) => ({ pod }));
    },
  };
  async function start() {
    view.pods = edited(...revisions);
    return 0;
  }
  const { trials, inputs } = await planWatch(cluster, options, { start }, NEVER);
  const [trial] = trials;
  const target = {
    cluster,
    trial,
    input: inputs.ofTrials.get(trial.id),
    view,
    recorder: { write() {} },
    signal: NEVER,
  };
  return { trial, settlement: await command.settled(target as unknown as DisruptionTarget, []) };
}

test("a Service under an unknown kind of controller is planned from its pods, and watched until all are new", async () => {
  const { trial, settlement } = await watchRollout(["new", "new"], "20s");
  expect(trial).toMatchObject({ id: "checkout/live/command", settings: { replicas: 2, graceSeconds: 45 } });
  expect(settlement).toEqual({ outcome: "settled" });
});

test("such a controller's rollout is unfinished while an old pod stands beside a new one", async () => {
  const { settlement } = await watchRollout(["old", "new"], "3s");
  expect(settlement).toEqual({
    outcome: "unfinished",
    detail: "Pods were still being replaced after 3 s. Raise --timeout.",
  });
});

const deployment = (replicas: number) => ({
  metadata: { name: "checkout" },
  spec: { replicas },
  status: { replicas, updatedReplicas: replicas },
});

test("a rollout is also unfinished beside a Deployment of no pods, from which the controller takes its template", async () => {
  const { settlement } = await watchRollout(["old", "new"], "3s", { controllers: [deployment(0)] });
  expect(settlement.outcome).toBe("unfinished");
});

test("a rollout is also unfinished under an operator whose pods differ only in their image", async () => {
  function edit(pod, revision) {
    pod.metadata.ownerReferences = [{ kind: "Shop", name: "checkout", uid: "operator" }];
    pod.spec.containers[0].image = `checkout:${revision}`;
  }
  expect((await watchRollout(["old", "new"], "3s", { edit })).settlement.outcome).toBe("unfinished");
});

test("a Deployment's own pods are judged by its status, whatever their revisions", async () => {
  const edit = (pod, revision) => (pod.metadata.labels = { "pod-template-hash": revision });
  const { settlement } = await watchRollout(["old", "new"], "20s", { controllers: [deployment(2)], edit });
  expect(settlement).toEqual({ outcome: "settled" });
});
