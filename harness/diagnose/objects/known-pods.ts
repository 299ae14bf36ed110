/** What events and pods say of each pod. A watch prints a pod many times, and all of them count. */
import type { CoreV1Event, V1Pod } from "@kubernetes/client-node";
import { deletedAtMs, lastSeenMs, msOf, namespaceOf, namespaceOfEvent } from "../../explain/objects.js";
import { containerStatusesOf } from "../../model/kubernetes/object-status.js";

export interface Moment {
  atMs: number;
  /** How far it can be wrong, either way. */
  errorMs: number;
}

export interface KnownPod {
  name: string;
  namespace: string;
  /** The pod's name without what its controller added. */
  workload: string;
  ips: Set<string>;
  createdAtMs?: number;
  readyAtMs?: number;
  deleted?: Moment;
  graceSeconds?: number;
  hookFailed?: boolean;
  nodeLostAtMs?: number;
  /** The ends of its containers, whether it was being deleted or not. */
  exits: (Moment & { code: number })[];
  /** The times in which its containers ended, or were waiting to be started again, other than for its deletion. */
  crashes: { fromMs: number; toMs: number }[];
}

const HALF_A_SECOND = 500;
const inSecond = (atMs: number): Moment => ({ atMs: atMs + HALF_A_SECOND, errorMs: HALF_A_SECOND });

/** Kubernetes makes the parts that it adds to a name from these characters. */
const ADDED = /(-[bcdfghjklmnpqrstvwxz2-9]{6,10})?-[a-z0-9]{5}$|-\d+$/;

/** When it first happened. An event's time has whole seconds, but its name ends in the same time in nanoseconds. */
function momentOf(event: CoreV1Event): Moment | undefined {
  const { eventTime, firstTimestamp, lastTimestamp, metadata } = event;
  if (eventTime) return { atMs: msOf(eventTime) ?? 0, errorMs: 0 };
  const secondMs = msOf(firstTimestamp ?? lastTimestamp ?? metadata?.creationTimestamp);
  if (secondMs === undefined) return undefined;
  const namedMs = Math.floor(Number.parseInt(/\.([0-9a-f]{16})$/.exec(metadata?.name ?? "")?.[1] ?? "", 16) / 1e6);
  return namedMs >= secondMs && namedMs < secondMs + 1000 ? { atMs: namedMs, errorMs: 0 } : inSecond(secondMs);
}

/** Of several reports of one deletion, the first that is exact is the best. */
function noteDeletion(pod: KnownPod, moment: Moment): void {
  const { deleted } = pod;
  if (!deleted || moment.atMs + moment.errorMs * 2 < deleted.atMs + deleted.errorMs * 2) pod.deleted = moment;
}

function notePod(known: KnownPod, pod: V1Pod): void {
  const { metadata, spec, status } = pod;
  // Such a pod has its node's address, which outlives it.
  const ips = spec?.hostNetwork ? [] : [status?.podIP, ...(status?.podIPs ?? []).map(({ ip }) => ip)];
  for (const ip of ips) if (ip) known.ips.add(ip);
  known.createdAtMs = msOf(metadata?.creationTimestamp) ?? known.createdAtMs;
  const ready = status?.conditions?.find(({ type, status }) => type === "Ready" && status === "True");
  const readyAtMs = msOf(ready?.lastTransitionTime);
  if (readyAtMs !== undefined) known.readyAtMs = Math.min(known.readyAtMs ?? Infinity, readyAtMs + HALF_A_SECOND);
  if (metadata?.deletionTimestamp) noteDeletion(known, inSecond(deletedAtMs(pod)));
  // The kubelet's last deletion sets it to 0.
  known.graceSeconds =
    metadata?.deletionGracePeriodSeconds || (known.graceSeconds ?? spec?.terminationGracePeriodSeconds);
  for (const { state, lastState } of containerStatusesOf(pod))
    for (const ended of [state?.terminated, lastState?.terminated]) {
      const atMs = msOf(ended?.finishedAt);
      if (ended && atMs !== undefined) known.exits.push({ ...inSecond(atMs), code: ended.exitCode });
      if (atMs !== undefined && (ended === lastState?.terminated || !metadata?.deletionTimestamp))
        known.crashes.push({ fromMs: atMs, toMs: atMs });
    }
}

/** A failed probe or hook quotes the address that it tried, and some network plugins announce it. */
const ADDRESS = /(?:Get "?https?:\/\/|dial tcp |^Add eth0 )\[?(\d+\.\d+\.\d+\.\d+|[0-9a-f]*:[0-9a-f:]+(?=[\]/]))/;

function noteEvent(known: KnownPod, event: CoreV1Event, moment: Moment): void {
  const [reason, message] = [event.reason ?? "", event.message ?? ""];
  const ip = ["Unhealthy", "FailedPreStopHook", "AddedInterface"].includes(reason) && ADDRESS.exec(message)?.[1];
  if (ip) known.ips.add(ip);
  if (/will be restarted|restarting failed container/.test(message))
    known.crashes.push({ fromMs: moment.atMs, toMs: Math.max(moment.atMs, lastSeenMs(event)) });
  if (reason === "Killing" && message.startsWith("Stopping container")) noteDeletion(known, moment);
  if (reason === "Scheduled") known.createdAtMs ??= moment.atMs - moment.errorMs;
  if (reason === "FailedPreStopHook") known.hookFailed = true;
  if (reason === "NodeNotReady") known.nodeLostAtMs = moment.atMs;
}

export function knownPodsOf(pods: V1Pod[], events: CoreV1Event[]): KnownPod[] {
  const known = new Map<string, KnownPod>();
  function find(namespace: string, name = "", uid = ""): KnownPod {
    // A StatefulSet gives a new pod the old one's name.
    const key = `${namespace}/${name}/${uid ?? ""}`;
    const pod = known.get(key) ?? {
      name,
      namespace,
      workload: name.replace(ADDED, ""),
      ips: new Set(),
      exits: [],
      crashes: [],
    };
    known.set(key, pod);
    return pod;
  }
  for (const pod of pods) notePod(find(namespaceOf(pod), pod.metadata?.name, pod.metadata?.uid), pod);
  for (const event of events) {
    const [{ kind, name, uid }, moment] = [event.involvedObject, momentOf(event)];
    if (kind === "Pod" && name && moment) noteEvent(find(namespaceOfEvent(event), name, uid), event, moment);
  }
  return [...known.values()];
}
