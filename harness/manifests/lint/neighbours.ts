/** Indexes the objects that may belong to each workload. Comparing all pairs would take minutes for a whole cluster. */
import { countBy, groupBy } from "../../basics/tally.js";
import { areTogether, type Inventory, type Resource, type Workload } from "../read/inventory.js";
import type { Labels } from "../read/shapes.js";

/** The index key of a selector that asks for no label, and so may select any pod. */
const ANY = "";

const pairsOf = (labels: Labels): string[] => Object.entries(labels ?? {}).map(([key, value]) => `${key}=${value}`);

type Finder = (workload: Workload) => Inventory;

function finderOf(inventory: Inventory): Finder {
  const podsWith = countBy(
    inventory.workloads.flatMap(({ pod }) => pairsOf(pod.metadata?.labels)),
    (pair) => pair,
  );
  // A selected pod has all of the selector's labels, so any one can be the key. The rarest gives the shortest lists.
  const rarestOf = (labels: Labels): string =>
    pairsOf(labels).sort((a, b) => (podsWith[a] ?? 0) - (podsWith[b] ?? 0))[0] ?? ANY;

  function indexOf<T extends Resource<unknown>>(all: T[], keyOf: (it: T) => string) {
    const groups = groupBy([...all.entries()], ([, it]) => keyOf(it));
    return (workload: Workload, keys: string[]): T[] =>
      [...new Set(keys)]
        .flatMap((key) => groups.get(key)?.filter(([, it]) => areTogether(it, workload)) ?? [])
        .sort(([a], [b]) => a - b)
        .map(([, it]) => it);
  }
  const services = indexOf(inventory.services, ({ spec }) => rarestOf(spec.selector));
  const budgets = indexOf(inventory.budgets, ({ spec }) => rarestOf(spec.selector?.matchLabels));
  const autoscalers = indexOf(inventory.autoscalers, ({ spec }) => spec.scaleTargetRef.name);
  const claims = indexOf(inventory.claims, ({ name }) => name);

  return (workload) => {
    const labels = pairsOf(workload.pod.metadata?.labels);
    const claimNames = (workload.pod.spec.volumes ?? []).flatMap((it) => it.persistentVolumeClaim?.claimName ?? []);
    return {
      ...inventory,
      services: services(workload, labels),
      budgets: budgets(workload, [ANY, ...labels]),
      autoscalers: autoscalers(workload, [workload.name]),
      claims: claims(workload, claimNames),
    };
  };
}

const finders = new WeakMap<Inventory, Finder>();

/** The inventory without the Services, budgets, autoscalers and claims that cannot belong to this workload. */
export function neighboursOf(workload: Workload, inventory: Inventory): Inventory {
  const find = finders.get(inventory) ?? finderOf(inventory);
  finders.set(inventory, find);
  return find(workload);
}
