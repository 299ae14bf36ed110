import { EXIT } from "../basics/errors.js";
import type { ClaimResult, RunResult, TrialResult } from "../model/result.js";
import { worstStatusOf, type Change, type Compared, type Comparison, type Status } from "./comparison.js";
import { trialChanges } from "./trials.js";

const EXIT_CODES: Record<Status, number> = {
  worse: EXIT.unexpected,
  unknown: EXIT.inconclusive,
  better: EXIT.expected,
  same: EXIT.expected,
};

export function compareRuns(old: RunResult, now: RunResult): Comparison {
  // Two runs of one scenario each are matched without its name, so that a renamed copy can be compared.
  const isOneScenario = [old, now].every(({ trials }) => new Set(trials.map(({ scenario }) => scenario)).size === 1);
  const keyOf = ({ id, variant, disruption }: TrialResult): string => (isOneScenario ? `${variant}/${disruption}` : id);
  const trials = paired(old.trials, now.trials, keyOf, trialChanges);
  const claims = paired(old.claims, now.claims, ({ id }) => id, claimChanges);
  const all = [...trials, ...claims];
  const exitCode = EXIT_CODES[all.length > 0 ? worstStatusOf(all) : "unknown"];
  return { formatVersion: 1, exitCode, cluster: clusterChanges(old, now), trials, claims };
}

function paired<Item extends { id: string }>(
  old: Item[],
  now: Item[],
  keyOf: (item: Item) => string,
  changesOf: (old: Item, now: Item) => Change[],
): Compared[] {
  const byKey = (items: Item[]): Map<string, Item> => new Map(items.map((item) => [keyOf(item), item]));
  const [before, after] = [byKey(old), byKey(now)];
  return [...new Map([...before, ...after])].map(([key, { id }]) => {
    const [from, to] = [before.get(key), after.get(key)];
    const text = `missing from the ${from ? "new" : "old"} run`;
    const missing: Change = { what: "presence", status: "unknown", text };
    const changes = from && to ? changesOf(from, to) : [missing];
    return { id, status: worstStatusOf(changes), changes };
  });
}

function claimStatus(old: ClaimResult, now: ClaimResult): Status {
  if (old.outcome === "inconclusive" || now.outcome === "inconclusive") return "unknown";
  if (now.outcome === "unexpected") return "worse";
  return old.outcome === "unexpected" ? "better" : "same";
}

function claimChanges(old: ClaimResult, now: ClaimResult): Change[] {
  const status = claimStatus(old, now);
  if (old.holds === now.holds && status !== "unknown") return [];
  const { evidence } = old.outcome === "inconclusive" ? old : now;
  const text = `${old.holds ?? "not checked"} → ${now.holds ?? "not checked"}. ${evidence}`;
  return [{ what: "answer", status, text }];
}

function clusterChanges(old: RunResult, now: RunResult): Comparison["cluster"] {
  const factsOf = ({ cluster }: RunResult): Map<string, string> =>
    new Map(Object.entries(cluster ?? {}).map(([fact, value]) => [fact, String(value)]));
  const [before, after] = [factsOf(old), factsOf(now)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((fact) => ({ fact, old: before.get(fact) ?? null, new: after.get(fact) ?? null }))
    .filter((change) => change.old !== change.new);
}
