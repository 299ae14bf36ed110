import type { Inventory, Resource, Workload } from "../../manifests/inventory.js";
import { serves } from "../../manifests/relations.js";
import type { Container } from "../../manifests/shapes.js";
import { within, type Place } from "../../scenario/place.js";

export const SEVERITIES = ["error", "warning", "info"] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface Hit {
  /** The first is the one that the finding names. An annotation on any of them silences it. */
  about: [Resource<unknown>, ...Resource<unknown>[]];
  place: Place;
  message: string;
  fix: string;
  /** Where it is not the rule's. */
  severity?: Severity;
}

export interface Rule {
  severity: Severity;
  /** Why it costs requests. */
  reason: string;
  check(inventory: Inventory): Hit[];
}

export type Check = (workload: Workload, inventory: Inventory) => Omit<Hit, "about">[];

export function eachWorkload(check: Check): Rule["check"] {
  return (inventory) =>
    inventory.workloads.flatMap((workload) =>
      check(workload, inventory).map((hit): Hit => ({ ...hit, about: [workload] })),
    );
}

export function eachServing(check: Check): Rule["check"] {
  return eachWorkload((workload, inventory) => (serves(workload, inventory) ? check(workload, inventory) : []));
}

/** Those that run until the pod stops: its containers, and the init containers that are sidecars. */
export function containersOf({ pod, podPlace }: Workload): { container: Container; place: Place }[] {
  return (["containers", "initContainers"] as const).flatMap((key) =>
    (pod.spec[key] ?? []).flatMap((container, index) =>
      key === "containers" || container.restartPolicy === "Always"
        ? { container, place: within(podPlace, "spec", key, index) }
        : [],
    ),
  );
}
