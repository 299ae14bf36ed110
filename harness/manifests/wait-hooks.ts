/** The preStop hooks that give a pod a wait, as a strategic merge patch writes them. */
import type { V1Container } from "@kubernetes/client-node";
import { sleepSecondsOf } from "../model/hook-time.js";
import type { Hooked, PreStop } from "../model/trial.js";

// The native sleep action is on by default from this minor version.
const FIRST_WITH_SLEEP = 30;
// This shell command runs its other arguments after the wait, so that they need no quoting.
const WAIT_THEN = /^sleep (\d+); exec "\$@"$/;
const WORDS_BEFORE_COMMAND = 4;

/** A hook is a wait, then a command or a call, and may lack either. */
interface Parts {
  seconds: number;
  command?: string[];
  isCall?: boolean;
}

/** What the hook of the container that serves is to do. */
export interface Wait {
  seconds: number;
  /** Whether the cluster has the sleep action. */
  isNative: boolean;
  /** Drops whatever else the hook did. */
  replacesHook?: boolean;
  /** Shell scripts for the hook's end. */
  scripts?: string[];
}

export interface HookPatch {
  name: string;
  /** How long the hook waits. */
  seconds: number;
  /** Null takes the hook away. */
  preStop: object | null;
}

export function hasNativeSleep(kubernetesVersion: string): boolean {
  const [major = 0, minor = 0] = /(\d+)\.(\d+)/.exec(kubernetesVersion)?.slice(1).map(Number) ?? [];
  return major > 1 || minor >= FIRST_WITH_SLEEP;
}

export function preStopOf(container: V1Container | undefined): PreStop | null {
  const { exec, sleep, httpGet } = container?.lifecycle?.preStop ?? {};
  if (exec) return { exec: (exec.command ?? []).map(String) };
  if (sleep) return { sleep: sleep.seconds };
  return httpGet ? { httpGet: { path: String(httpGet.path ?? "/") } } : null;
}

export const hookedOf = (container: V1Container): Hooked => ({
  name: container.name,
  preStop: preStopOf(container),
  actions: Object.keys(container.lifecycle?.preStop ?? {}),
});

export function partsOf(preStop: PreStop | null): Parts {
  const seconds = preStop ? sleepSecondsOf({ preStop }) : 0;
  if (seconds !== undefined) return { seconds };
  if (!preStop || !("exec" in preStop)) return { seconds: 0, isCall: true };
  const wrapped = WAIT_THEN.exec(preStop.exec[2] ?? "")?.[1];
  return { seconds: Number(wrapped ?? 0), command: preStop.exec.slice(wrapped ? WORDS_BEFORE_COMMAND : 0) };
}

function handlerOf(command: string[] | undefined, { seconds, isNative, scripts = [] }: Wait): object {
  if (!command && scripts.length === 0)
    return isNative ? { sleep: { seconds } } : { exec: { command: ["sleep", String(seconds)] } };
  if (seconds === 0 && scripts.length === 0) return { exec: { command } };
  const own = scripts.length > 0 ? '"$@"' : 'exec "$@"';
  const steps = [...(seconds > 0 ? [`sleep ${seconds}`] : []), ...(command ? [own] : []), ...scripts];
  return { exec: { command: ["sh", "-c", steps.join("; "), ...(command ? ["sh", ...command] : [])] } };
}

/** Undefined leaves the hook as it is, and null takes it away. */
function hookFor({ preStop, actions }: Hooked, wait: Wait): object | null | undefined {
  const { seconds, replacesHook, scripts = [] } = wait;
  const { command, isCall, seconds: before }: Parts = replacesHook ? { seconds: 0 } : partsOf(preStop);
  if (isCall) return undefined;
  if (scripts.length === 0) {
    if ((command || actions.length === 0) && seconds === before) return undefined;
    if (!command && seconds === 0) return null;
  }
  // A merge would leave the old action beside the new one, which Kubernetes refuses.
  return { ...Object.fromEntries(actions.map((action) => [action, null])), ...handlerOf(command, wait) };
}

/**
 * Every container gets the wait, since the kubelet stops them all at once and the one that serves may need the others.
 * `serving` is the index of the container that gets the traffic.
 */
export function hooksWith(wait: Wait, containers: Hooked[], serving: number): HookPatch[] {
  const before = partsOf(containers[serving]?.preStop ?? null).seconds;
  return containers.flatMap((container, index) => {
    const present = partsOf(container.preStop);
    // Another container's own hook is left alone. It may be a proxy's drain, in an image with no shell.
    if (index !== serving && present.command) return [];
    // A container that waited longer than the server did so for a reason, and keeps that lead.
    const lead = Math.max(0, Math.ceil(present.seconds - before));
    const own = index === serving ? wait : { seconds: wait.seconds + lead, isNative: wait.isNative };
    const preStop = hookFor(container, own);
    return preStop === undefined ? [] : { name: container.name, seconds: own.seconds, preStop };
  });
}
