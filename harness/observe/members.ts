import type { V1Pod } from "@kubernetes/client-node";
import { selects } from "../manifests/relations.js";
import { uidOf } from "../model/kubernetes/object-status.js";
import type { Endpoint } from "../record/entries.js";

// A Service that selects by one of these is moved from each revision to the next, as Argo Rollouts does.
const REVISION_LABELS = ["rollouts-pod-template-hash", "pod-template-hash", "controller-revision-hash"];

/** Tracks which pods belong to a live Service. Its selector can change, so its endpoints add to them. */
interface Members {
  /** Notes a change to a pod, and returns whether it belongs or has belonged to the Service. */
  admit(pod: V1Pod, gone: boolean): boolean;
  has(pod: V1Pod): boolean;
  /** Adds the pods behind these endpoints, and returns those that did not belong to the Service before. */
  adopt(endpoints: Endpoint[]): V1Pod[];
  /** The pods of other revisions of the same workload, which the Service has not selected so far. */
  otherRevisions(): V1Pod[];
}

export function createMembers(selector: Record<string, string>): Members {
  const members = new Set<string | undefined>();
  const others = new Map<string | undefined, V1Pod>();
  const lasting = Object.entries(selector).filter(([key]) => !REVISION_LABELS.includes(key));
  const matches = (matchLabels: Record<string, string>, pod: V1Pod): boolean =>
    selects({ matchLabels }, pod.metadata?.labels);
  const has = (pod: V1Pod): boolean => members.has(uidOf(pod)) || matches(selector, pod);

  return {
    has,

    admit(pod, gone) {
      const isMember = has(pod);
      if (isMember) members.add(uidOf(pod));
      if (isMember || gone) others.delete(uidOf(pod));
      else others.set(uidOf(pod), pod);
      return isMember;
    },

    adopt(endpoints) {
      for (const { pod } of endpoints) members.add(pod);
      return endpoints.flatMap(({ pod }) => others.get(pod) ?? []);
    },

    otherRevisions: () =>
      lasting.length === 0 ? [] : [...others.values()].filter((pod) => matches(Object.fromEntries(lasting), pod)),
  };
}
