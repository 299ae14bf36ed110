/** Tells from a watched Service's pods whether a change to them is still under way. */
import type { V1Pod } from "@kubernetes/client-node";
import { isPodOf, isRolledOut } from "../../kube/controller.js";
import { hasEnded, isReady, uidOf } from "../../model/kubernetes/object-status.js";
import { CONTROLLERS } from "../../model/kubernetes/objects.js";
import { livePods, readyPods, wantedPods, type NamespaceView } from "../../observe/namespace.js";

export interface Change {
  isAtRest(): boolean;
  /** Pods that still run, though the Service no longer selects them. */
  leftBehind(): V1Pod[];
}

/** An operator that owns its pods directly may give them no hash. Their images then tell new pods from old ones. */
function revisionOf({ metadata, spec }: V1Pod): string {
  const hash = metadata?.labels?.["controller-revision-hash"] ?? spec?.containers.map(({ image }) => image).join();
  return `${metadata?.ownerReferences?.[0]?.uid} ${hash}`;
}

const hasKnownController = ({ controllers }: NamespaceView, pod: V1Pod): boolean =>
  [...controllers.values()].some(({ metadata }) =>
    CONTROLLERS.some((kind) => isPodOf({ kind, name: metadata?.name ?? "" }, pod)),
  );

/** Call it before the change begins. */
export function followChange(view: NamespaceView, replicas: number): Change {
  const otherRevisions = (): V1Pod[] =>
    view.otherRevisions().filter((pod) => !hasEnded(pod) && !pod.metadata?.deletionTimestamp);
  const revisions = new Set([...livePods(view), ...otherRevisions()].map(revisionOf));
  const wereUnready = new Set(livePods(view).flatMap((pod) => (isReady(pod) ? [] : uidOf(pod))));

  function leftBehind(): V1Pod[] {
    const listed = new Set(view.endpoints.map(({ pod }) => pod));
    return readyPods(view).filter((pod) => !listed.has(uidOf(pod)));
  }

  /** Judges by pods alone, for controllers such as Argo's Rollout whose status drainlab cannot read. */
  function othersAreAtRest(): boolean {
    const isOthers = (pod: V1Pod): boolean => !hasKnownController(view, pod);
    const pods = livePods(view).filter(isOthers);
    const areOld = new Set(
      [...pods, ...otherRevisions().filter(isOthers)].map((pod) => revisions.has(revisionOf(pod))),
    );
    return (
      (pods.length === 0 || areOld.size < 2) &&
      pods.every((pod) => isReady(pod) || wereUnready.has(uidOf(pod))) &&
      // Their controller scales them down when it chooses, and how they stop is what is being tested.
      !leftBehind().some((pod) => isOthers(pod) && pod.metadata?.ownerReferences?.length)
    );
  }

  return {
    leftBehind,
    isAtRest: () =>
      othersAreAtRest() &&
      view.stopping.size === 0 &&
      [...view.controllers.values()].every(isRolledOut) &&
      [...view.pods.values()].every((pod) => !pod.metadata?.deletionTimestamp) &&
      readyPods(view).length >= Math.min(replicas, wantedPods(view) ?? 0),
  };
}
