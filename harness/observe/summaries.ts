/** What the record keeps of a pod and of an EndpointSlice. */
import { createHash } from "node:crypto";
import type { V1EndpointSlice, V1Pod, V1PodSpec } from "@kubernetes/client-node";
import { containerStatusesOf, isReady } from "../model/kubernetes/object-status.js";
import type { Endpoint, KubernetesEntry } from "../record/entries.js";
import { hooksOf, sidecarsOf } from "./hooks.js";

/** An endpoint, with the port that gets the traffic. */
export type Route = Endpoint & { port: number };

export function digestOfShutdown(spec: V1PodSpec | undefined): string {
  const containers = [...(spec?.containers ?? []), ...sidecarsOf(spec)];
  const ofContainers = containers.map(({ lifecycle, command, args }) => [lifecycle, command, args]);
  const settings = [spec?.terminationGracePeriodSeconds, spec?.shareProcessNamespace, ofContainers];
  return createHash("sha256").update(JSON.stringify(settings)).digest("hex").slice(0, 8);
}

export function podEntry(pod: V1Pod, gone: boolean): KubernetesEntry & { type: "pod" } {
  const { metadata, spec, status } = pod;
  return {
    type: "pod",
    pod: metadata?.uid ?? "",
    name: metadata?.name ?? "",
    node: spec?.nodeName,
    address: status?.podIP,
    ready: isReady(pod),
    deleting: metadata?.deletionTimestamp !== undefined,
    gone,
    graceSeconds: spec?.terminationGracePeriodSeconds,
    phase: status?.phase,
    reason: status?.reason,
    message: status?.message,
    deadline: metadata?.deletionTimestamp && String(metadata.deletionTimestamp),
    finalizers: metadata?.finalizers,
    priority: spec?.priority,
    hook: spec?.containers.flatMap(({ lifecycle }) => Object.keys(lifecycle?.preStop ?? {}))[0],
    hooks: hooksOf(spec),
    revision: metadata?.labels?.["pod-template-hash"] ?? metadata?.labels?.["controller-revision-hash"],
    containers: containerStatusesOf(pod).map(({ name, restartCount, state }) => ({
      name,
      restarts: restartCount,
      exit: state?.terminated && {
        code: state.terminated.exitCode,
        reason: state.terminated.reason ?? "",
        finishedAt: String(state.terminated.finishedAt),
      },
    })),
  };
}

export const isIPv4 = ({ addressType }: V1EndpointSlice): boolean => addressType === "IPv4";

export function routesOf(slice: V1EndpointSlice, portName = ""): Route[] {
  const port = slice.ports?.find(({ name = "" }) => name === portName)?.port;
  return port === undefined ? [] : endpointsOf(slice).map((endpoint) => ({ ...endpoint, port }));
}

export function endpointsOf(slice: V1EndpointSlice): Endpoint[] {
  // The API sends null for an empty list.
  return (slice.endpoints ?? []).map(({ targetRef, addresses, conditions }) => ({
    pod: targetRef?.uid,
    address: addresses[0] ?? "",
    ready: conditions?.ready ?? true,
    serving: conditions?.serving ?? true,
    terminating: conditions?.terminating ?? false,
  }));
}
