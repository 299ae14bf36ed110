import type { V1DaemonSet, V1Deployment, V1Pod, V1StatefulSet } from "@kubernetes/client-node";
import { NEVER } from "../basics/wait.js";
import type { ControllerRef } from "../model/kubernetes/objects.js";
import type { Api } from "./api.js";
import { requestJson } from "./raw-api.js";

/** A Deployment, a StatefulSet or a DaemonSet. Each has only some of these fields. */
export interface Controller extends Pick<V1Deployment, "metadata"> {
  spec?: Partial<V1Deployment["spec"] & V1StatefulSet["spec"]>;
  status?: Partial<V1Deployment["status"] & V1DaemonSet["status"]>;
}

export const pathOfKind = (namespace: string, kind: ControllerRef["kind"]): string =>
  `/apis/apps/v1/namespaces/${namespace}/${kind.toLowerCase()}s`;

export function isPodOf({ kind, name }: ControllerRef, { metadata }: V1Pod): boolean {
  const owner =
    kind === "Deployment"
      ? { kind: "ReplicaSet", name: `${name}-${metadata?.labels?.["pod-template-hash"]}` }
      : { kind, name };
  return metadata?.ownerReferences?.some((it) => it.kind === owner.kind && it.name === owner.name) ?? false;
}

/** How many pods it wants. A DaemonSet knows that only once it has looked at the nodes. */
export const desiredPodsOf = ({ spec, status }: Controller): number | undefined =>
  spec?.replicas ?? (status?.desiredNumberScheduled || undefined);

/** Whether it has replaced every pod that it means to. */
export function isRolledOut(controller: Controller): boolean {
  const { metadata, spec, status = {} } = controller;
  if ((status.observedGeneration ?? 0) < (metadata?.generation ?? 0)) return false;
  if (spec?.updateStrategy?.type === "OnDelete") return true;
  const wanted = desiredPodsOf(controller) ?? 0;
  const updated = status.updatedReplicas ?? status.updatedNumberScheduled ?? 0;
  return (
    updated >= wanted - (spec?.updateStrategy?.rollingUpdate?.partition ?? 0) && (status.replicas ?? wanted) <= wanted
  );
}

export const hasExceededDeadline = ({ status }: Controller): boolean =>
  status?.conditions?.some(({ reason }) => reason === "ProgressDeadlineExceeded") ?? false;

async function change(api: Api, namespace: string, { kind, name }: ControllerRef, spec: object): Promise<void> {
  const body = JSON.stringify({ spec });
  await requestJson(api, `${pathOfKind(namespace, kind)}/${name}`, { method: "PATCH", body, signal: NEVER });
}

/** What `kubectl rollout restart` does. */
export function restart(api: Api, namespace: string, ref: ControllerRef): Promise<void> {
  const annotations = { "kubectl.kubernetes.io/restartedAt": new Date().toISOString() };
  return change(api, namespace, ref, { template: { metadata: { annotations } } });
}

export function scale(api: Api, namespace: string, ref: ControllerRef, replicas: number): Promise<void> {
  return change(api, namespace, ref, { replicas });
}
