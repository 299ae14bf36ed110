import type { z } from "zod";
import type { Problems } from "../../input/problems.js";
import { isBuiltIn, TEMPLATE, valueAt } from "../../model/kubernetes/objects.js";
import { within, type Place } from "../../model/place.js";
import { groupBy } from "../../tally.js";
import { checkKind, containersPathOf, isKnative, templatePathOf } from "./kinds.js";
import { shapeChecker } from "./loose-shapes.js";
import type { Manifest } from "./read.js";
import {
  autoscalerShape,
  budgetShape,
  claimShape,
  controllerShape,
  metadataShape,
  podShape,
  serviceShape,
} from "./shapes.js";

/** Planning a copy compares each object with the others. */
const MOST_OBJECTS = 10_000;

type Metadata = NonNullable<z.output<typeof metadataShape>>;

export interface Resource<Spec> extends Manifest {
  name: string;
  metadata: Metadata;
  spec: Spec;
}

type Controller = Resource<z.output<typeof controllerShape>>;

/** Anything that has a pod spec. `spec` is empty for a bare Pod. */
export interface Workload extends Controller {
  pod: z.output<typeof podShape>;
  podPlace: Place;
  /** For a Rollout with a `workloadRef`: the workload whose template it runs. */
  lender?: Workload;
}

/** An object that has pods which cannot be checked. */
export interface Unchecked extends Resource<unknown> {
  /** Of its containers, or of its `workloadRef`. */
  podPlace: Place;
  /** The workload that its `workloadRef` names, which the input lacks. */
  missing?: string;
}

/** The objects of the input that bear on how its pods stop. */
export interface Inventory {
  workloads: Workload[];
  unchecked: Unchecked[];
  services: Resource<z.output<typeof serviceShape>>[];
  budgets: Resource<z.output<typeof budgetShape>>[];
  autoscalers: Resource<z.output<typeof autoscalerShape>>[];
  claims: Resource<z.output<typeof claimShape>>[];
}

/** As kubectl names it. Knative's kinds have their group, since one of them is called Service. */
export function nameOf({ apiVersion = "", kind, name }: { apiVersion?: string; kind: string; name: string }): string {
  return `${kind.toLowerCase()}${isKnative({ apiVersion }) ? ".serving.knative.dev" : ""}/${name}`;
}

/** An object with no namespace goes wherever it is applied, which may be any other's. */
export function areTogether({ metadata: a }: Resource<unknown>, { metadata: b }: Resource<unknown>): boolean {
  return !a.namespace || !b.namespace || a.namespace === b.namespace;
}

/** Finds a workload by a reference from another object of its namespace. */
function finderOf(
  workloads: Workload[],
): (from: Resource<unknown>, to: { kind: string; name: string }) => Workload | undefined {
  const byName = groupBy(workloads, ({ kind, name }) => `${kind}/${name}`);
  return (from, { kind, name }) => byName.get(`${kind}/${name}`)?.find((it) => it !== from && areTogether(it, from));
}

export function inventoryOf(input: Manifest[], problems: Problems): Inventory {
  const excess = input[MOST_OBJECTS];
  if (excess) problems.at(excess.place, `the input has more than the limit of ${MOST_OBJECTS} objects`);
  const manifests = excess ? [] : input;
  for (const manifest of manifests) checkKind(manifest, problems);

  const check = shapeChecker(problems);
  const partOf = <Shape extends z.ZodType>(
    { value, place }: Manifest,
    path: string[],
    shape: Shape,
  ): z.output<Shape> | undefined => check(shape, valueAt(value, ...path), within(place, ...path));

  function resourceOf<Spec>(manifest: Manifest, spec: Spec | undefined): Resource<Spec> | undefined {
    const metadata = partOf(manifest, ["metadata"], metadataShape) ?? {};
    const name = metadata.name ?? metadata.generateName ?? "?";
    return spec === undefined ? undefined : { ...manifest, name, metadata, spec };
  }

  // Other groups have kinds of the same names, such as Knative's Service.
  const ofKind = <Shape extends z.ZodType>(kind: string, shape: Shape): Resource<z.output<Shape>>[] =>
    manifests
      .filter((manifest) => manifest.kind === kind && isBuiltIn(manifest))
      .flatMap((manifest) => resourceOf(manifest, partOf(manifest, ["spec"], shape)) ?? []);

  const workloads: Workload[] = [];
  const unchecked: Unchecked[] = [];
  const borrowers: [Controller, { kind: string; name: string }][] = [];
  for (const manifest of manifests) {
    const path = templatePathOf(manifest);
    if (!path) {
      const containers = containersPathOf(manifest);
      const resource = containers && resourceOf(manifest, {});
      if (resource) unchecked.push({ ...resource, podPlace: within(manifest.place, ...containers) });
      continue;
    }
    const resource = resourceOf<Controller["spec"]>(
      manifest,
      path === TEMPLATE ? partOf(manifest, ["spec"], controllerShape) : {},
    );
    if (manifest.kind === "Rollout" && valueAt(manifest.value, "spec", "workloadRef")) {
      if (resource?.spec.workloadRef) borrowers.push([resource, resource.spec.workloadRef]);
      continue;
    }
    const pod = partOf(manifest, path, podShape);
    if (pod && resource) workloads.push({ ...resource, pod, podPlace: within(manifest.place, ...path) });
  }

  const findLender = finderOf(workloads);
  for (const [rollout, reference] of borrowers) {
    const lender = findLender(rollout, reference);
    const podPlace = lender?.podPlace ?? within(rollout.place, "spec", "workloadRef");
    if (lender) workloads.push({ ...rollout, pod: lender.pod, podPlace, lender });
    else unchecked.push({ ...rollout, podPlace, missing: nameOf({ kind: reference.kind, name: reference.name }) });
  }

  // `kubectl get all` has each Deployment again as its ReplicaSets and their pods.
  const findOwner = finderOf(workloads);
  const isOwned = (it: Resource<unknown>): boolean =>
    it.metadata.ownerReferences?.some((to) => findOwner(it, to)) ?? false;
  return {
    workloads: workloads.filter((it) => !isOwned(it)),
    unchecked: unchecked.filter((it) => !isOwned(it)),
    services: ofKind("Service", serviceShape),
    budgets: ofKind("PodDisruptionBudget", budgetShape),
    autoscalers: ofKind("HorizontalPodAutoscaler", autoscalerShape),
    claims: ofKind("PersistentVolumeClaim", claimShape),
  };
}
