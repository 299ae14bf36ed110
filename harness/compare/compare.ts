import { EXIT } from "../errors.js";
import type { ClaimResult, RunResult, TrialResult } from "../model/result.js";
import { gravestOf, type Change, type Compared, type Comparison, type Status } from "./comparison.js";
import { trialChanges } from "./trials.js";

const EXIT_CODES: Record<Status, number> = {
  worse: EXIT.unexpected,
  unknown: EXIT.inconclusive,
  better: EXIT.expected,
  same: EXIT.expected,
};

export function compareRuns(old: RunResult, now: RunResult): Comparison {
  // A copy of a scenario under another name is still the same trials.
  const isOneScenario = [old, now].every(({ trials }) => new Set(trials.map(({ scenario }) => scenario)).size === 1);
  const keyOf = ({ id, variant, disruption }: TrialResult): string => (isOneScenario ? `${variant}/${disruption}` : id);
  const trials = paired(old.trials, now.trials, keyOf, trialChanges);
  const claims = paired(old.claims, now.claims, ({ id }) => id, claimChanges);
  const all = [...trials, ...claims];
  const exitCode = EXIT_CODES[all.length > 0 ? gravestOf(all) : "unknown"];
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
    const missing: Change = {
      what: "presence",
      status: "unknown",
      text: `missing from the ${from ? "new" : "old"} run`,
    };
    const changes = from && to ? changesOf(from, to) : [missing];
    return { id, status: gravestOf(changes), changes };
  });
}

function claimChanges(old: ClaimResult, now: ClaimResult): Change[] {
  const isUnknown = [old, now].some(({ outcome }) => outcome === "inconclusive");
  if (old.holds === now.holds && !isUnknown) return [];
  const status = isUnknown
    ? "unknown"
    : now.outcome === "unexpected"
      ? "worse"
      : old.outcome === "unexpected"
        ? "better"
        : "same";
  const { evidence } = old.outcome === "inconclusive" ? old : now;
  return [
    { what: "answer", status, text: `${old.holds ?? "not checked"} → ${now.holds ?? "not checked"}. ${evidence}` },
  ];
}

function clusterChanges(old: RunResult, now: RunResult): Comparison["cluster"] {
  const factsOf = ({ cluster }: RunResult): Map<string, string> =>
    new Map(Object.entries(cluster ?? {}).map(([fact, value]) => [fact, String(value)]));
  const [before, after] = [factsOf(old), factsOf(now)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((fact) => ({ fact, old: before.get(fact) ?? null, new: after.get(fact) ?? null }))
    .filter((change) => change.old !== change.new);
}
