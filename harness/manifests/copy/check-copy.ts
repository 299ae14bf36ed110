/** What keeps the objects of a copy from being deployed. */
import type { Problems } from "../../input/problems.js";
import { nameOfObject, type KubeObject } from "../../model/kubernetes/objects.js";
import { fileAndLine, type Place } from "../../model/place.js";
import { show } from "../../text/wording.js";
import { unconfinedIn } from "../egress/ways-out.js";
import type { TargetCluster } from "../pick/options.js";
import { itemsOf, podSpecsIn, type Fields } from "../pods.js";
import { mayBeMade, missingFrom } from "./needs.js";
import { mountsOf } from "./storage.js";

interface Kept {
  object: KubeObject;
  place: Place;
}

/** How a copy of that pod would get in the way of the original on its node. */
function holdOnNode(pod: Fields): string | [] {
  if (pod.hostNetwork) return "has hostNetwork, so a copy would take a node's ports";
  const written = itemsOf(pod.volumes).find((it) => it.hostPath && mountsOf(it, pod).some(({ readOnly }) => !readOnly));
  return written ? `can write to the hostPath volume ${show(written.name)}, which a copy would share` : [];
}

export function checkHarmless(kept: Kept[], targetCluster: TargetCluster, problems: Problems): void {
  for (const { object, place } of kept) {
    const [hold] = targetCluster.isOwn ? [] : podSpecsIn(object).flatMap(holdOnNode);
    const harms = hold
      ? [`${hold}; test it without --context, or with watch`]
      : unconfinedIn(object, targetCluster.egress);
    for (const harm of harms) problems.at(place, `${nameOfObject(object)} ${harm}`);
  }
}

export function checkComplete(
  kept: Kept[],
  leavesJobsOut: boolean,
  targetCluster: TargetCluster,
  problems: Problems,
  remark: (what: string, name: string) => void,
): void {
  const first = new Map<string, Place>();
  for (const { object, place } of kept) {
    const id = `${object.apiVersion} ${nameOfObject(object)}`;
    const twin = object.metadata.name ? first.get(id) : undefined;
    if (twin)
      problems.at(
        place,
        `${nameOfObject(object)} is also at ${fileAndLine(twin)}, and a copy has one namespace; leave one out`,
      );
    else first.set(id, place);
  }
  const objects = kept.map(({ object }) => object);
  const orJob = leavesJobsOut ? ", or if a Job makes it, add that with --include" : "";
  for (const need of missingFrom(kept, targetCluster.isOwn)) {
    const what = `${need.kind} ${show(need.name)}`;
    if (need.isForPulls) remark("Missing, so a private image cannot be pulled (--with adds one)", what);
    else if (need.key !== undefined) problems.at(need.place, `the ${what} has no key ${show(need.key)}`);
    else if (mayBeMade(need, objects)) remark("Missing, unless a hook or an operator makes it", what);
    else problems.at(need.place, `the ${what} is not in the input; add it with --with FILE${orJob}`);
  }
}
