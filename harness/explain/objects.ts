import type { CoreV1Event, V1Node, V1Pod } from "@kubernetes/client-node";

/** A pod, and what is known around it. */
export interface PodObjects {
  pod: V1Pod;
  /** `gone` if the cluster has no such node, `unlisted` if a dump's list of nodes lacks it, undefined if it was not read. */
  node?: V1Node | "gone" | "unlisted";
  /** Those about other objects are ignored. Undefined if they were not read. */
  events?: CoreV1Event[];
}

/** The typed client gives a Date, a watch or a dump gives text, and either may be null. */
export type Time = Date | string | null | undefined;

export const msOf = (time: Time): number | undefined => (time ? new Date(time).getTime() : undefined);

/** To the second, as Kubernetes writes it. */
export const timeText = (ms: number): string => new Date(ms).toISOString().replace(/\.\d+Z$/, "Z");

export const namespaceOf = ({ metadata }: V1Pod): string => metadata?.namespace || "default";

export const isBeingDeleted = ({ metadata }: V1Pod): boolean => Boolean(metadata?.deletionTimestamp);

export const lastSeenMs = (event: CoreV1Event): number =>
  msOf(event.series?.lastObservedTime ?? event.lastTimestamp ?? event.eventTime ?? event.metadata?.creationTimestamp) ??
  0;

/** The oldest first. A StatefulSet gives a new pod the old one's name, so the UID decides where there is one. */
export function eventsAbout(pod: V1Pod, events: CoreV1Event[]): CoreV1Event[] {
  const { name, uid } = pod.metadata ?? {};
  const isAbout = ({ involvedObject: it, metadata }: CoreV1Event): boolean =>
    it.uid && uid
      ? it.uid === uid
      : it.kind === "Pod" &&
        it.name === name &&
        (it.namespace || metadata?.namespace || "default") === namespaceOf(pod);
  return events.filter(isAbout).sort((a, b) => lastSeenMs(a) - lastSeenMs(b));
}
