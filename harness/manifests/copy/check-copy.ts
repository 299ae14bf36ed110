/** Refuses a copy that could do harm, or that lacks an object which its pods need. */
import type { Problems } from "../../input/problems.js";
import { nameOfObject } from "../../model/kubernetes/objects.js";
import { fileAndLine, type Place } from "../../model/place.js";
import { show } from "../../text/wording.js";
import { unconfinedIn } from "../egress/ways-out.js";
import type { TargetCluster } from "../pick/options.js";
import { itemsOf, podSpecsIn, type Fields } from "../pods.js";
import type { Notes } from "./notes.js";
import { mayBeMade, missingFrom, type Located } from "./references.js";
import { mountsOf } from "./storage.js";

/** How a copy of that pod would interfere with the original on its node. */
function conflictOnNode(pod: Fields): string | [] {
  if (pod.hostNetwork) return "has hostNetwork, so a copy would take a node's ports";
  const written = itemsOf(pod.volumes).find((it) => it.hostPath && mountsOf(it, pod).some(({ readOnly }) => !readOnly));
  return written ? `can write to the hostPath volume ${show(written.name)}, which a copy would share` : [];
}

export function checkHarmless(kept: Located[], { isOwn, egress }: TargetCluster, problems: Problems): void {
  for (const { object, place } of kept) {
    const [conflict] = isOwn ? [] : podSpecsIn(object).flatMap(conflictOnNode);
    const harms = conflict ? [`${conflict}; test it without --context, or with watch`] : unconfinedIn(object, egress);
    for (const harm of harms) problems.at(place, `${nameOfObject(object)} ${harm}`);
  }
}

export function checkDistinct(kept: Located[], problems: Problems): void {
  const first = new Map<string, Place>();
  for (const { object, place } of kept) {
    const id = `${object.apiVersion} ${nameOfObject(object)}`;
    const other = object.metadata.name ? first.get(id) : undefined;
    const fix = "a copy has one namespace; leave one out";
    if (other) problems.at(place, `${nameOfObject(object)} is also at ${fileAndLine(other)}, and ${fix}`);
    else first.set(id, place);
  }
}

export function checkComplete(
  kept: Located[],
  lacksJobs: boolean,
  isOwn: boolean,
  problems: Problems,
  notes: Notes,
): void {
  const objects = kept.map(({ object }) => object);
  const orJob = lacksJobs ? ", or if a Job makes it, add that with --include" : "";
  for (const need of missingFrom(kept, isOwn)) {
    const what = `${need.kind} ${show(need.name)}`;
    const noteLack = (effect: string): void => notes.add("The input lacks the ", what, `, ${effect}`);
    if (need.isForPulls) noteLack("so a private image cannot be pulled (--with adds it)");
    else if (need.key !== undefined) problems.at(need.place, `the ${what} has no key ${show(need.key)}`);
    else if (mayBeMade(need, objects)) noteLack("but a hook or an operator may make it");
    else problems.at(need.place, `the ${what} is not in the input; add it with --with FILE${orJob}`);
  }
}
