import type { V1PodSpec } from "@kubernetes/client-node";
import { fileAndLine, within, type Place } from "../scenario/place.js";
import type { Problems } from "../scenario/problems.js";
import { show, suggest } from "../scenario/wording.js";
import { groupBy } from "../tally.js";
import { adapt } from "./adapt.js";
import type { Workload } from "./inventory.js";
import { mayBeMade, missingFrom } from "./needs.js";
import { isBuiltIn, isNamedBy, mapsIn, nameOfObject, podSpecOf, valueAt, type KubeObject } from "./objects.js";
import type { Entrance } from "./pick.js";
import type { Door } from "./port.js";
import type { Manifest } from "./read.js";
import { byHookWeight, fateOf, type Part } from "./sort.js";
import type { Venue, WorkloadWish } from "./wish.js";

/** Objects that are created together. The next step begins when they are ready, or for a hook when it has ended. */
export interface InstallStep {
  part: Part;
  objects: KubeObject[];
}

/** The user's manifests as one trial deploys them. It holds their Secrets, and so is never recorded. */
export interface Copy {
  workload: KubeObject;
  /** In no step: the probe needs its address before anything runs. */
  service: KubeObject;
  door: Door;
  steps: InstallStep[];
  /** Those of the input, which all become the trial's. */
  namespaces: string[];
  services: string[];
  /** What was left out or changed, for the user. */
  notes: string[];
}

/** The input, and what `--with` adds to it. */
export interface Sources {
  own: Manifest[];
  given: Manifest[];
}

interface Item {
  object: KubeObject;
  place: Place;
  isGiven: boolean;
}

export const objectsOf = ({ service, steps }: Copy): KubeObject[] => [
  service,
  ...steps.flatMap(({ objects }) => objects),
];

export function copyOf(
  sources: Sources,
  picked: { workload: Workload; entrance: Entrance },
  wish: WorkloadWish,
  venue: Venue,
  problems: Problems,
): Copy | undefined {
  const { door, added } = picked.entrance;
  const items = [...sources.given, ...sources.own, ...(added ? [added] : [])].flatMap((manifest): Item | [] => {
    const object = manifest.value as KubeObject;
    if (valueAt(object, "metadata", "name") ?? valueAt(object, "metadata", "generateName"))
      return { object, place: manifest.place, isGiven: sources.given.includes(manifest) };
    problems.at(within(manifest.place, "metadata"), `this ${manifest.kind} has no name`);
    return [];
  });
  const all = items.map(({ object }) => object);
  for (const key of ["include", "exclude"] as const) {
    for (const pattern of wish[key].filter((it) => !all.some((object) => isNamedBy(it, object))))
      wish.blame(key, `the input has no ${show(pattern)}${suggest(pattern, all.map(nameOfObject))}`);
  }

  const remarks: { what: string; name: string }[] = [];
  const kept = items.flatMap((item) => {
    const name = nameOfObject(item.object);
    const fate = fateOf(item.object, all, wish, venue);
    const tell = (what: string): void => void remarks.push({ what, name });
    if ("leftOut" in fate) tell(`Left out (${fate.leftOut})`);
    if ("leftOut" in fate) return [];
    if (venue.isOwn && lacksDefinition(item.object, all))
      tell("Left out unless the cluster has its CRD (--with adds one)");
    return { ...item, ...fate, object: adapt(item.object, venue, (change) => tell(`In the copy it ${change}`)) };
  });
  const leavesJobsOut = remarks.some(({ what, name }) => what.startsWith("Left out") && name.startsWith("job/"));
  checkKept(kept, leavesJobsOut, venue, problems, (what, name) => remarks.push({ what, name }));

  const find = (kind: string, name: string): KubeObject | undefined =>
    kept.find(({ object }) => isBuiltIn(object) && object.kind === kind && object.metadata.name === name)?.object;
  const [workload, service] = [find(picked.workload.kind, picked.workload.name), find("Service", door.service)];
  if (!workload || !service) return wish.blame("exclude", "this leaves out the workload under test, or its Service");
  const others = kept.filter(({ object }) => object !== workload && object !== service);
  const originals = all.map(({ metadata }) => metadata.namespace || "default");
  return {
    ...{ workload, service, door, steps: installStepsOf(others, workload), namespaces: [...new Set(originals)] },
    services: kept.flatMap(({ object }) => (object.kind === "Service" ? (object.metadata.name ?? []) : [])),
    notes: [...groupBy(remarks, ({ what }) => what)].map(
      ([what, own]) => `${what}: ${[...new Set(own.map(({ name }) => name))].join(", ")}`,
    ),
  };
}

function lacksDefinition(object: KubeObject, all: KubeObject[]): boolean {
  return !isBuiltIn(object) && !all.some((it) => valueAt(it, "spec", "names", "kind") === object.kind);
}

/** How a copy of that pod would get in the way of the original on its node. */
function holdOnNode(pod: V1PodSpec | undefined): string | undefined {
  if (pod?.hostNetwork) return "has hostNetwork, so a copy would take a node's ports";
  const mounts = [...mapsIn(pod)].filter(([, path]) => path.at(-2) === "volumeMounts");
  const written = pod?.volumes?.find(
    ({ name, hostPath }) => hostPath && mounts.some(([it]) => it.name === name && !it.readOnly),
  );
  return written && `can write to the hostPath volume ${show(written.name)}, which a copy would share`;
}

function checkKept(
  kept: Item[],
  leavesJobsOut: boolean,
  venue: Venue,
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
    const hold = venue.isOwn ? undefined : holdOnNode(podSpecOf(object));
    if (hold) problems.at(place, `${nameOfObject(object)} ${hold}; test it without --context, or with watch`);
  }
  const objects = kept.map(({ object }) => object);
  const orJob = leavesJobsOut ? ", or if a Job makes it, add that with --include" : "";
  for (const need of missingFrom(kept, venue.isOwn)) {
    const what = `${need.kind} ${show(need.name)}`;
    if (need.isForPulls) remark("Missing, so a private image cannot be pulled (--with adds one)", what);
    else if (need.key !== undefined) problems.at(need.place, `the ${what} has no key ${show(need.key)}`);
    else if (mayBeMade(need, objects)) remark("Missing, unless a hook or an operator makes it", what);
    else problems.at(need.place, `the ${what} is not in the input; add it with --with FILE${orJob}`);
  }
}

/** Helm's order, first for what `--with` adds and then for the input. Settings come before every hook, which may need them. */
function installStepsOf(items: (Item & { part: Part })[], workload: KubeObject): InstallStep[] {
  const together = (part: Part, isGiven?: boolean): InstallStep => ({
    part,
    objects: items.filter((it) => it.part === part && it.isGiven === (isGiven ?? it.isGiven)).map((it) => it.object),
  });
  const inTurn = (part: Part, isGiven: boolean): InstallStep[] =>
    together(part, isGiven)
      .objects.sort(byHookWeight)
      .map((hook) => ({ part, objects: [hook] }));
  const steps: InstallStep[] = [
    ...[together("cluster-wide"), together("setting")],
    ...[...inTurn("pre-install", true), together("workload", true), ...inTurn("post-install", true)],
    ...[...inTurn("pre-install", false), together("workload", false)],
    { part: "workload", objects: [workload] },
    ...inTurn("post-install", false),
  ];
  return steps.filter(({ objects }) => objects.length > 0);
}
