import type { Problems } from "../../input/problems.js";
import { isBuiltIn, isNamedBy, nameOfObject, valueAt, type KubeObject } from "../../model/kubernetes/objects.js";
import { within, type Place } from "../../model/place.js";
import { groupBy } from "../../tally.js";
import { counted } from "../../text/quantities.js";
import { show, suggest } from "../../text/wording.js";
import { addressesOf, aliasesIn, describeAddresses, type Address } from "../egress/addresses.js";
import type { TargetCluster, WorkloadOptions } from "../pick/options.js";
import type { Entrance } from "../pick/pick.js";
import type { ServiceTarget } from "../pick/port.js";
import type { Workload } from "../read/inventory.js";
import type { Manifest } from "../read/read.js";
import { adapt } from "./adapt.js";
import { checkComplete, checkHarmless } from "./check-copy.js";
import { chooseNeeded } from "./needed.js";
import { byHookWeight, fateOf, type Part } from "./sort.js";
import { classesIn, namesClass } from "./storage.js";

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
  serviceTarget: ServiceTarget;
  steps: InstallStep[];
  /** Those of the input, which all become the trial's. */
  namespaces: string[];
  services: string[];
  /** Each `SERVICE.NAMESPACE` that is taken to mean a Service of the input that has no namespace. */
  aliases: string[];
  /** Those of its configuration that are rewritten, or do not lead to the copy. */
  addresses: Address[];
  /** Those of its claims. Null stands for the cluster's default. */
  storageClasses: (string | null)[];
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

type Remark = (what: string, name: string) => void;

export const objectsOf = ({ service, steps }: Copy): KubeObject[] => [
  service,
  ...steps.flatMap(({ objects }) => objects),
];

export function copyOf(
  sources: Sources,
  picked: { workload: Workload; entrance: Entrance },
  wish: WorkloadOptions,
  targetCluster: TargetCluster,
  problems: Problems,
): Copy | undefined {
  const { serviceTarget, added } = picked.entrance;
  const items = [...sources.given, ...sources.own, ...(added ? [added] : [])].flatMap((manifest): Item | [] => {
    const object = manifest.value as KubeObject;
    if (valueAt(object, "metadata", "name") ?? valueAt(object, "metadata", "generateName"))
      return { object, place: manifest.place, isGiven: sources.given.includes(manifest) };
    problems.at(within(manifest.place, "metadata"), `this ${manifest.kind} has no name`);
    return [];
  });
  const all = items.map(({ object }) => object);
  checkPatterns(all, wish);

  const remarks: { what: string; name: string }[] = [];
  const remark: Remark = (what, name) => void remarks.push({ what, name });
  const chosen = choose(items, picked.workload.value as KubeObject, wish, targetCluster, remark);
  const kept = chosen.map((item) => {
    const tell = (change: string): void => remark(`In the copy it ${change}`, nameOfObject(item.object));
    return { ...item, object: adapt(item.object, targetCluster, wish.include, tell) };
  });
  const unsure = kept.filter(({ object }) => targetCluster.isOwn && lacksDefinition(object, all));
  for (const { object } of unsure)
    remark("Left out unless the cluster has its CRD (--with adds one)", nameOfObject(object));
  // With no CRD in the input there is no operator either, so nothing acts on those.
  const acting = kept.filter((item) => !unsure.includes(item));
  checkHarmless(acting, targetCluster, problems);
  const leavesJobsOut = remarks.some(({ what, name }) => what.startsWith("Left out") && name.startsWith("job/"));
  checkComplete(kept, leavesJobsOut, targetCluster, problems, remark);

  const find = (kind: string, name: string): KubeObject | undefined =>
    kept.find(({ object }) => isBuiltIn(object) && object.kind === kind && object.metadata.name === name)?.object;
  const [workload, service] = [
    find(picked.workload.kind, picked.workload.name),
    find("Service", serviceTarget.service),
  ];
  if (!workload || !service) return wish.blame("exclude", "this leaves out the workload under test, or its Service");
  const others = kept.filter(({ object }) => object !== workload && object !== service);
  for (const { object } of others.filter(({ part }) => part === "workload")) remark("Beside it", withSize(object));

  const objects = acting.map(({ object }) => object);
  const services = chosen.flatMap(({ object }) => (object.kind === "Service" ? object.metadata : []));
  const homeless = services.flatMap(({ name, namespace }) => (namespace ? [] : (name ?? [])));
  const names = {
    namespaces: [...new Set(all.map(({ metadata }) => metadata.namespace || "default"))],
    services: services.flatMap(({ name }) => name ?? []),
    aliases: aliasesIn(objects, homeless, targetCluster.egress),
  };
  const addresses = addressesOf(objects, names, targetCluster.egress);
  const notes = [...groupBy(remarks, ({ what }) => what)].map(
    ([what, own]) => `${what}: ${[...new Set(own.map(({ name }) => name))].join(", ")}`,
  );
  return {
    ...{ workload, service, serviceTarget, steps: installStepsOf(others, workload), ...names, addresses },
    ...{ storageClasses: classesIn(objects), notes: [...notes, ...describeAddresses(addresses)] },
  };
}

function checkPatterns(all: KubeObject[], wish: WorkloadOptions): void {
  for (const key of ["include", "exclude"] as const) {
    const classes = key === "include" ? classesIn(all).filter(Boolean) : [];
    const known = [...all.map(nameOfObject), ...classes.map((name) => `storageclass/${name}`)];
    const isKnown = (pattern: string): boolean =>
      all.some((object) => isNamedBy(pattern, object)) || classes.some((name) => namesClass(pattern, name));
    for (const pattern of wish[key].filter((it) => !isKnown(it)))
      wish.blame(key, `the input has no ${show(pattern)}${suggest(pattern, known)}`);
  }
}

/** Those that a copy may have, less those that the workload does not need. */
function choose(
  items: Item[],
  workload: KubeObject,
  wish: WorkloadOptions,
  targetCluster: TargetCluster,
  remark: Remark,
): (Item & { part: Part })[] {
  const all = items.map(({ object }) => object);
  const possible = items.flatMap((item) => {
    const fate = fateOf(item.object, all, wish, targetCluster);
    if ("leftOut" in fate) remark(`Left out (${fate.leftOut})`, nameOfObject(item.object));
    return "leftOut" in fate ? [] : { ...item, ...fate };
  });
  const isAskedFor = ({ object, isGiven }: Item): boolean =>
    isGiven || object === workload || wish.include.some((pattern) => isNamedBy(pattern, object));
  const { leftOut, guessed } = chooseNeeded(
    possible.map(({ object }) => object),
    workload,
    possible.filter((it) => it.part === "workload" && !isAskedFor(it)).map(({ object }) => object),
  );
  for (const object of guessed)
    remark("Kept since code may call it, though no setting names it (--exclude leaves one out)", nameOfObject(object));
  for (const { object } of possible.filter(isAskedFor)) leftOut.delete(object);
  for (const [object, why] of leftOut) remark(`Left out (${why})`, nameOfObject(object));
  return possible.filter(({ object }) => !leftOut.has(object));
}

function withSize(object: KubeObject): string {
  const replicas = valueAt(object, "spec", "replicas");
  return `${nameOfObject(object)}${typeof replicas === "number" ? ` (${counted(replicas, "replica")})` : ""}`;
}

function lacksDefinition(object: KubeObject, all: KubeObject[]): boolean {
  return !isBuiltIn(object) && !all.some((it) => valueAt(it, "spec", "names", "kind") === object.kind);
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
