import { expect, test } from "vitest";
import { isDrainable } from "../../model/kubernetes/object-status.js";

const ownedBy = (kind, metadata = {}) => ({ metadata: { ownerReferences: [{ kind, controller: true }], ...metadata } });

test.each([
  ["a Deployment's pod", true, ownedBy("ReplicaSet")],
  ["a StatefulSet's pod", true, ownedBy("StatefulSet")],
  ["a DaemonSet's pod", false, ownedBy("DaemonSet")],
  ["a mirror pod", false, ownedBy("Node", { annotations: { "kubernetes.io/config.mirror": "" } })],
  ["a bare pod", false, { metadata: {} }],
  ["a pod with an emptyDir", false, { ...ownedBy("ReplicaSet"), spec: { volumes: [{ emptyDir: {} }] } }],
  ["a pod that has ended", false, { ...ownedBy("Job"), status: { phase: "Succeeded" } }],
])("a drain evicts %s: %s", (_, drainable, pod) => {
  expect(isDrainable(pod)).toBe(drainable);
});
