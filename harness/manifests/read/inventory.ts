import type { z } from "zod";
import { groupBy } from "../../basics/tally.js";
import type { Problems } from "../../input/problems.js";
import { isBuiltIn, TEMPLATE, valueAt } from "../../model/kubernetes/objects.js";
import { within, type Place } from "../../model/place.js";
import { checkKind, containersPathOf, isKnative, templatePathOf } from "./kinds.js";
import { shapeChecker } from "./loose-shapes.js";
import type { Manifest } from "./read.js";
import * as shapes from "./shapes.js";

/** Planning a copy compares every pair of objects, so their number is limited. */
const MOST_OBJECTS = 10_000;

type Metadata = NonNullable<z.output<typeof shapes.metadata>>;

export interface Resource<Spec> extends Manifest {
  name: string;
  metadata: Metadata;
  spec: Spec;
}

type Controller = Resource<z.output<typeof shapes.controller>>;

/** Anything that has a pod spec. `spec` is empty for a bare Pod. */
export interface Workload extends Controller {
  pod: z.output<typeof shapes.pod>;
  podPlace: Place;
  /** For a Rollout with a `workloadRef`: the workload whose template it runs. */
  templateFrom?: Workload;
}

/** An object that has pods which cannot be checked. */
interface Unchecked extends Resource<unknown> {
  /** Where its containers are, or its `workloadRef`. */
  podPlace: Place;
  /** The workload that its `workloadRef` names, if the input lacks it. */
  missing?: string;
}

/** The objects of the input that affect how its pods stop. */
export interface Inventory {
  workloads: Workload[];
  unchecked: Unchecked[];
  services: Resource<z.output<typeof shapes.service>>[];
  budgets: Resource<z.output<typeof shapes.budget>>[];
  autoscalers: Resource<z.output<typeof shapes.autoscaler>>[];
  claims: Resource<z.output<typeof shapes.claim>>[];
}

/** An object's name as kubectl prints it. Knative's kinds include their group, since one of them is called Service. */
export function nameOf({ apiVersion = "", kind, name }: { apiVersion?: string; kind: string; name: string }): string {
  return `${kind.toLowerCase()}${isKnative({ apiVersion }) ? ".serving.knative.dev" : ""}/${name}`;
}

/** Whether two objects may be in one namespace. An object with no namespace goes wherever it is applied. */
export function areTogether({ metadata: a }: Resource<unknown>, { metadata: b }: Resource<unknown>): boolean {
  return !a.namespace || !b.namespace || a.namespace === b.namespace;
}

type Reference = { kind: string; name: string };

/** Finds a workload by a reference from another object of its namespace. */
function finderOf(workloads: Workload[]): (from: Resource<unknown>, to: Reference) => Workload | undefined {
  const byName = groupBy(workloads, ({ kind, name }) => `${kind}/${name}`);
  return (from, { kind, name }) => byName.get(`${kind}/${name}`)?.find((it) => it !== from && areTogether(it, from));
}

export function inventoryOf(input: Manifest[], problems: Problems): Inventory {
  const excess = input[MOST_OBJECTS];
  if (excess) problems.at(excess.place, `the input has more than the limit of ${MOST_OBJECTS} objects`);
  const manifests = excess ? [] : input;
  for (const manifest of manifests) checkKind(manifest, problems);

  const check = shapeChecker(problems);
  const partOf = <Part>({ value, place }: Manifest, path: string[], shape: z.ZodType<Part>): Part | undefined =>
    check(shape, valueAt(value, ...path), within(place, ...path));

  function resourceOf<Spec>(manifest: Manifest, spec: Spec | undefined): Resource<Spec> | undefined {
    const metadata = partOf(manifest, ["metadata"], shapes.metadata) ?? {};
    const name = metadata.name ?? metadata.generateName ?? "?";
    return spec === undefined ? undefined : { ...manifest, name, metadata, spec };
  }

  // Other groups have kinds of the same names, such as Knative's Service.
  const ofKind = <Spec>(kind: string, shape: z.ZodType<Spec>): Resource<Spec>[] =>
    manifests
      .filter((manifest) => manifest.kind === kind && isBuiltIn(manifest))
      .flatMap((manifest) => resourceOf(manifest, partOf(manifest, ["spec"], shape)) ?? []);

  const workloads: Workload[] = [];
  const unchecked: Unchecked[] = [];
  const rollouts: [Controller, Reference][] = [];
  for (const manifest of manifests) {
    const path = templatePathOf(manifest);
    if (!path) {
      const containers = containersPathOf(manifest);
      const resource = containers && resourceOf(manifest, {});
      if (resource) unchecked.push({ ...resource, podPlace: within(manifest.place, ...containers) });
      continue;
    }
    const spec = path === TEMPLATE ? partOf(manifest, ["spec"], shapes.controller) : {};
    const resource = resourceOf<Controller["spec"]>(manifest, spec);
    if (manifest.kind === "Rollout" && valueAt(manifest.value, "spec", "workloadRef")) {
      if (resource?.spec.workloadRef) rollouts.push([resource, resource.spec.workloadRef]);
      continue;
    }
    const pod = partOf(manifest, path, shapes.pod);
    if (pod && resource) workloads.push({ ...resource, pod, podPlace: within(manifest.place, ...path) });
  }

  const findTemplate = finderOf(workloads);
  for (const [rollout, reference] of rollouts) {
    const templateFrom = findTemplate(rollout, reference);
    const podPlace = templateFrom?.podPlace ?? within(rollout.place, "spec", "workloadRef");
    if (templateFrom) workloads.push({ ...rollout, pod: templateFrom.pod, podPlace, templateFrom });
    else unchecked.push({ ...rollout, podPlace, missing: nameOf({ kind: reference.kind, name: reference.name }) });
  }

  // `kubectl get all` lists each Deployment again as its ReplicaSets and their pods.
  const findOwner = finderOf(workloads);
  const isOwned = (it: Resource<unknown>): boolean =>
    it.metadata.ownerReferences?.some((to) => findOwner(it, to)) ?? false;
  return {
    workloads: workloads.filter((it) => !isOwned(it)),
    unchecked: unchecked.filter((it) => !isOwned(it)),
    services: ofKind("Service", shapes.service),
    budgets: ofKind("PodDisruptionBudget", shapes.budget),
    autoscalers: ofKind("HorizontalPodAutoscaler", shapes.autoscaler),
    claims: ofKind("PersistentVolumeClaim", shapes.claim),
  };
}
