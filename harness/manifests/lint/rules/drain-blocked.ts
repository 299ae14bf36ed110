import { groupBy } from "../../../basics/tally.js";
import { within } from "../../../model/place.js";
import { counted } from "../../../text/quantities.js";
import { areTogether, type Inventory, type Workload } from "../../read/inventory.js";
import { podsIn, replicasOf, selects } from "../../relations.js";
import { neighboursOf } from "../neighbours.js";
import { controllersOf, isScaled, type Hit, type Rule } from "./rule.js";

type Budget = Inventory["budgets"][number];

function covers(budget: Budget, workload: Workload): boolean {
  const { selector } = budget.spec;
  return Boolean(selector && areTogether(budget, workload) && selects(selector, workload.pod.metadata?.labels));
}

/** Undefined if there are no workloads, or if something outside the input may scale one of them. */
function mostPodsOf(workloads: Workload[], inventory: Inventory): number | undefined {
  const counts = workloads.map((workload) => {
    if (workload.kind === "Pod") return 1;
    return isScaled(workload) ? replicasOf(workload, neighboursOf(workload, inventory))?.most : undefined;
  });
  const areKnown = counts.length > 0 && counts.every((count) => count !== undefined);
  return areKnown ? counts.reduce((sum, count) => sum + count) : undefined;
}

function tooStrict(budget: Budget, covered: Workload[], inventory: Inventory): Hit | [] {
  // A drain leaves a DaemonSet's pods alone.
  const evicted = covered.filter(({ kind }) => kind !== "DaemonSet");
  const pods = mostPodsOf(covered, inventory);
  if (!budget.spec.selector || pods === 0 || (covered.length > 0 && evicted.length === 0)) return [];

  const { minAvailable, maxUnavailable } = budget.spec;
  // Kubernetes works out maxUnavailable from a controller's scale, and allows no eviction where a pod has none.
  const lacksScale = evicted.some((workload) => !isScaled(workload));
  const hit = (key: string, what: string): Hit => ({
    about: evicted[0] ? [evicted[0], budget] : [budget],
    place: within(budget.place, "spec", key),
    message: `The budget ${budget.name} has ${what}.`,
    fix: `In its place: ${lacksScale ? `minAvailable: ${pods && pods < Infinity ? pods - 1 : 0}` : "maxUnavailable: 1"}`,
  });
  if (maxUnavailable === 0 || maxUnavailable === "0%")
    return hit("maxUnavailable", `maxUnavailable: ${maxUnavailable}`);
  if (minAvailable === "100%") return hit("minAvailable", "minAvailable: 100%");
  if (!minAvailable || pods === undefined || pods === Infinity || podsIn(minAvailable, pods, Math.ceil) < pods)
    return [];
  return hit("minAvailable", `minAvailable: ${minAvailable}, of at most ${counted(pods, "pod")}`);
}

function coveredTwice(workload: Workload, [first, second]: Budget[]): Hit | [] {
  if (!first || !second || workload.kind === "DaemonSet") return [];
  if (!areTogether(first, second) || first.name === second.name) return [];
  return {
    about: [workload, first, second],
    place: within(second.place, "spec", "selector"),
    message: `The budgets ${first.name} and ${second.name} both select its pods, and Kubernetes evicts no pod that has two.`,
    fix: "Let only one budget select each pod.",
  };
}

export const drainBlocked: Rule = {
  severity: "error",
  reason: "A drain waits for ever, until someone forces it or the node goes off under its pods.",
  check(inventory) {
    const covering = controllersOf(inventory).map((workload) => {
      return { workload, budgets: neighboursOf(workload, inventory).budgets.filter((it) => covers(it, workload)) };
    });
    const pairs = covering.flatMap(({ workload, budgets }) => budgets.map((budget) => ({ workload, budget })));
    const byBudget = groupBy(pairs, ({ budget }) => budget);
    const coveredBy = (budget: Budget): Workload[] => (byBudget.get(budget) ?? []).map(({ workload }) => workload);
    return [
      ...inventory.budgets.flatMap((budget) => tooStrict(budget, coveredBy(budget), inventory)),
      ...covering.flatMap(({ workload, budgets }) => coveredTwice(workload, budgets)),
    ];
  },
};
