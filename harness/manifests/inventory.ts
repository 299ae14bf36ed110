import type { z } from "zod";
import { within, type Place } from "../scenario/place.js";
import type { Problems } from "../scenario/problems.js";
import { validate } from "../scenario/validate.js";
import { isBuiltIn, POD_PATHS, TEMPLATE, valueAt } from "./objects.js";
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

type Metadata = NonNullable<z.output<typeof metadataShape>>;

export interface Resource<Spec> extends Manifest {
  name: string;
  metadata: Metadata;
  spec: Spec;
}

/** Anything that has a pod spec. `spec` is empty for a bare Pod. */
export interface Workload extends Resource<z.output<typeof controllerShape>> {
  pod: z.output<typeof podShape>;
  podPlace: Place;
}

/** The objects of the input that bear on how its pods stop. */
export interface Inventory {
  workloads: Workload[];
  services: Resource<z.output<typeof serviceShape>>[];
  budgets: Resource<z.output<typeof budgetShape>>[];
  autoscalers: Resource<z.output<typeof autoscalerShape>>[];
  claims: Resource<z.output<typeof claimShape>>[];
}

/** As kubectl names it. */
export const nameOf = ({ kind, name }: Pick<Resource<unknown>, "kind" | "name">): string =>
  `${kind.toLowerCase()}/${name}`;

/** An object with no namespace goes wherever it is applied, which may be any other's. */
export function areTogether({ metadata: a }: Resource<unknown>, { metadata: b }: Resource<unknown>): boolean {
  return !a.namespace || !b.namespace || a.namespace === b.namespace;
}

export function inventoryOf(manifests: Manifest[], problems: Problems): Inventory {
  // Other groups have kinds of the same names, such as Knative's Service.
  const builtIn = manifests.filter(isBuiltIn);

  function partOf<Shape extends z.ZodType>(
    { value, place }: Manifest,
    path: string[],
    shape: Shape,
  ): z.output<Shape> | undefined {
    const part = valueAt(value, ...path);
    validate(shape, part, within(place, ...path), problems);
    return shape.safeParse(part).data;
  }

  function resourceOf<Spec>(manifest: Manifest, spec: Spec | undefined): Resource<Spec> | [] {
    const metadata = partOf(manifest, ["metadata"], metadataShape) ?? {};
    return spec === undefined
      ? []
      : { ...manifest, name: metadata.name ?? metadata.generateName ?? "?", metadata, spec };
  }

  const ofKind = <Shape extends z.ZodType>(kind: string, shape: Shape): Resource<z.output<Shape>>[] =>
    builtIn
      .filter((manifest) => manifest.kind === kind)
      .flatMap((manifest) => resourceOf(manifest, partOf(manifest, ["spec"], shape)));

  const workloads = builtIn.flatMap((manifest): Workload | [] => {
    const path = POD_PATHS.get(manifest.kind);
    if (!path) return [];
    const resource = resourceOf(manifest, path === TEMPLATE ? partOf(manifest, ["spec"], controllerShape) : {});
    const pod = partOf(manifest, path, podShape);
    return pod && !Array.isArray(resource) ? { ...resource, pod, podPlace: within(manifest.place, ...path) } : [];
  });
  // `kubectl get all` has each Deployment again as its ReplicaSets and their pods.
  const names = new Set(workloads.map(nameOf));
  return {
    workloads: workloads.filter(({ metadata }) => !metadata.ownerReferences?.some((owner) => names.has(nameOf(owner)))),
    services: ofKind("Service", serviceShape),
    budgets: ofKind("PodDisruptionBudget", budgetShape),
    autoscalers: ofKind("HorizontalPodAutoscaler", autoscalerShape),
    claims: ofKind("PersistentVolumeClaim", claimShape),
  };
}
