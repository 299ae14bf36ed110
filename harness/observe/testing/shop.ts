import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { TestContext } from "vitest";
import { waitFor } from "../../basics/wait.js";
import type { ControlPlane } from "../../testing/control-plane.js";
import { observeNamespace } from "../namespace.js";
import { linkTo } from "./link.js";

export const HASH = "rollouts-pod-template-hash";

export async function until(condition: () => unknown) {
  if (!(await waitFor(condition, { timeoutMs: 60_000, intervalMs: 20 }))) throw new Error(`Never: ${condition}`);
}

/** A namespace of its own, in which the test does what kubelets and controllers would. */
export async function openShop(plane: ControlPlane, { onTestFinished }: TestContext, user = "admin") {
  const namespace = `shop-${randomUUID().slice(0, 8)}`;
  const core = `/api/v1/namespaces/${namespace}`;
  const ended = new AbortController();
  const { signal } = ended;
  setMaxListeners(0, signal);
  onTestFinished(() => ended.abort());
  await plane.call("POST", "/api/v1/namespaces", { metadata: { name: namespace } });
  const link = await linkTo(plane, user, signal);
  const uids = new Map<string, string>();
  const entries = [];
  const recorder = { repeat: 1, write: (_, entry) => void entries.push(entry), finish() {} };
  const setStatus = (name: string, status: object) => plane.call("PATCH", `${core}/pods/${name}/status`, { status });

  return {
    namespace,
    core,
    signal,
    link,
    recorder,
    setStatus,
    uids,
    recorded: (type: string) => entries.filter((entry) => entry.type === type),

    /** A ready pod of the ReplicaSet `checkout-REVISION`. */
    async addPod(name: string, revision: string, labels: object = { app: "checkout", [HASH]: revision }) {
      const ownerReferences = [
        { apiVersion: "apps/v1", kind: "ReplicaSet", name: `checkout-${revision}`, uid: revision },
      ];
      const spec = { containers: [{ name: "app", image: "checkout" }] };
      const { metadata } = await plane.call("POST", `${core}/pods`, {
        metadata: { name, labels, ownerReferences },
        spec,
      });
      uids.set(name, metadata.uid);
      await setStatus(name, { phase: "Running", conditions: [{ type: "Ready", status: "True" }] });
    },
    deletePod: (name: string) => plane.call("DELETE", `${core}/pods/${name}`),
    addEvent: (name: string, reason: string, message: string) =>
      plane.call("POST", `${core}/events`, {
        metadata: { generateName: name },
        reason,
        message,
        involvedObject: { kind: "Pod", namespace, name, uid: uids.get(name) },
      }),
    routeTo: (...names: string[]) =>
      plane.apply([
        {
          apiVersion: "discovery.k8s.io/v1",
          kind: "EndpointSlice",
          addressType: "IPv4",
          ports: [{ port: 80 }],
          metadata: { name: "checkout", namespace, labels: { "kubernetes.io/service-name": "checkout" } },
          endpoints: names.map((name) => ({
            addresses: [`10.0.0.${[...uids.keys()].indexOf(name) + 1}`],
            targetRef: { kind: "Pod", name, uid: uids.get(name) },
          })),
        },
      ]),

    observe(selector: Record<string, string> = { app: "checkout" }) {
      const only = { pod: () => true, controller: () => true };
      const scope = { namespace, kinds: ["Deployment" as const], service: "checkout", portName: "", selector, only };
      return observeNamespace(link.api, scope, recorder, signal);
    },
  };
}
