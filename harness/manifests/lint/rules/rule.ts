import type { Severity } from "../../../model/lint-finding.js";
import { within, type Place } from "../../../model/place.js";
import type { Inventory, Resource, Workload } from "../../read/inventory.js";
import { isKnative } from "../../read/kinds.js";
import type { Container } from "../../read/shapes.js";
import { hasReplicas, serves } from "../../relations.js";
import { neighboursOf } from "../neighbours.js";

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

/** `inventory` has only the objects that may be the workload's own. */
export type Check = (workload: Workload, inventory: Inventory) => Omit<Hit, "about">[];

function each(workloads: Workload[], inventory: Inventory, check: Check): Hit[] {
  return workloads.flatMap((workload) =>
    check(workload, neighboursOf(workload, inventory)).map((hit): Hit => ({ ...hit, about: [workload] })),
  );
}

/** For a rule about a pod template, which is checked where it is written and not again for a Rollout that borrows it. */
export function eachWorkload(check: Check): Rule["check"] {
  return (inventory) =>
    each(
      inventory.workloads.filter(({ lender }) => !lender),
      inventory,
      check,
    );
}

export function eachServing(check: Check): Rule["check"] {
  return eachWorkload((workload, inventory) => (takesTraffic(workload, inventory) ? check(workload, inventory) : []));
}

/** Those whose replicas and strategy count. A Rollout's take the place of those of the workload that lends it a template. */
export function controllersOf({ workloads }: Inventory): Workload[] {
  const lenders = new Set(workloads.map(({ lender }) => lender));
  return workloads.filter((workload) => !lenders.has(workload));
}

export function eachController(check: Check): Rule["check"] {
  return (inventory) => each(controllersOf(inventory), inventory, check);
}

export const isScaled = (workload: Workload): boolean =>
  hasReplicas(workload) || workload.kind === "Rollout" || workload.kind === "DeploymentConfig";

/** Whether it serves, with nothing before it. Knative puts its own proxy there, which probes the server and drains it. */
export function takesTraffic(workload: Workload, inventory: Inventory): boolean {
  return !isKnative(workload) && serves(workload, inventory);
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
