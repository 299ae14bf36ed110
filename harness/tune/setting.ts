/** What `tune` may change in a workload, and the patch that does it. */
import type { V1Container } from "@kubernetes/client-node";
import { sleepSecondsOf } from "../model/hook-time.js";
import { podSpecOf, valueAt, type KubeObject } from "../model/kubernetes/objects.js";
import { preStopOf, settingsOf } from "../plan/vary.js";

// The native sleep action is on by default from this minor version.
const FIRST_WITH_SLEEP = 30;
// This shell command runs its other arguments after the wait, so that they need no quoting.
const WAIT_THEN = /^sleep (\d+); exec "\$@"$/;
const waitThen = (seconds: number): string[] => ["sh", "-c", `sleep ${seconds}; exec "$@"`, "sh"];

export interface Setting {
  /** The wait before the signal, or before a hook of the user's that does more than wait. */
  preStopSeconds: number;
  graceSeconds: number;
  /** Set only to cover a register lag. */
  minReadySeconds?: number;
}

/** A workload as its manifest has it. */
export interface Start extends Setting {
  /** False if a wait cannot be added: the hook is an `httpGet`, or the image cannot run the wait. */
  canWait: boolean;
  /** It has a hook that does more than wait, which is kept. */
  hasOwnHook: boolean;
}

/** A hook is a wait, then a command or a call, and may lack either. */
function partsOf(container: V1Container | undefined): { seconds: number; command?: string[]; isCall?: boolean } {
  const preStop = preStopOf(container);
  const seconds = preStop ? sleepSecondsOf({ preStop }) : 0;
  if (seconds !== undefined) return { seconds };
  if (!preStop || !("exec" in preStop)) return { seconds: 0, isCall: true };
  const wrapped = WAIT_THEN.exec(preStop.exec[2] ?? "")?.[1];
  return { seconds: Number(wrapped ?? 0), command: preStop.exec.slice(wrapped ? waitThen(0).length : 0) };
}

/** `serving` is the index of the container that gets the traffic. */
export function startOf(workload: KubeObject, serving: number): Start {
  const pod = podSpecOf(workload) ?? { containers: [] };
  const { seconds, isCall = false, command } = partsOf(pod.containers[serving]);
  const minReadySeconds = Number(valueAt(workload, "spec", "minReadySeconds") ?? 0);
  return {
    preStopSeconds: seconds,
    graceSeconds: settingsOf(pod, serving, 0).graceSeconds,
    minReadySeconds,
    canWait: !isCall,
    hasOwnHook: isCall || command !== undefined,
  };
}

export function hasNativeSleep(kubernetesVersion: string): boolean {
  const [major = 0, minor = 0] = /(\d+)\.(\d+)/.exec(kubernetesVersion)?.slice(1).map(Number) ?? [];
  return major > 1 || minor >= FIRST_WITH_SLEEP;
}

/** Undefined leaves the hook as it is, and null takes it away. */
function hookFor(container: V1Container, seconds: number, isNative: boolean): object | null | undefined {
  const { command, isCall, seconds: before } = partsOf(container);
  const old = container.lifecycle?.preStop;
  if (isCall || ((command || !old) && seconds === before)) return undefined;
  if (!command && seconds === 0) return null;
  const wait = isNative ? { sleep: { seconds } } : { exec: { command: ["sleep", String(seconds)] } };
  const hook = command ? { exec: { command: [...(seconds > 0 ? waitThen(seconds) : []), ...command] } } : wait;
  // A merge would leave the old action beside the new one, which Kubernetes refuses.
  return { ...Object.fromEntries(Object.keys(old ?? {}).map((action) => [action, null])), ...hook };
}

/**
 * A strategic merge patch, with the kind and the name that kustomize needs. Every container gets the wait, since the
 * kubelet stops them all at once and the one that serves may need the others.
 */
export function patchFor(
  workload: KubeObject,
  serving: number,
  setting: Setting,
  isNative: boolean,
): Record<string, unknown> {
  const { preStopSeconds, graceSeconds, minReadySeconds } = setting;
  const all = podSpecOf(workload)?.containers ?? [];
  const before = partsOf(all[serving]).seconds;
  const containers = all.flatMap((container, index) => {
    // Another container's own hook is left alone. It may be a proxy's drain, in an image with no shell.
    if (index !== serving && partsOf(container).command) return [];
    // A container that waited longer than the server did so for a reason, and keeps that lead.
    const lead = index === serving ? 0 : Math.max(0, Math.ceil(partsOf(container).seconds - before));
    const preStop = hookFor(container, preStopSeconds + lead, isNative);
    return preStop === undefined ? [] : { name: container.name, lifecycle: { preStop } };
  });
  const { apiVersion, kind, metadata } = workload;
  return {
    apiVersion,
    kind,
    metadata: { name: metadata.name, ...(metadata.namespace && { namespace: metadata.namespace }) },
    spec: {
      ...(minReadySeconds !== undefined && { minReadySeconds }),
      template: { spec: { terminationGracePeriodSeconds: graceSeconds, ...(containers.length > 0 && { containers }) } },
    },
  };
}
