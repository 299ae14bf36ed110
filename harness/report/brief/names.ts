import { groupBy } from "../../basics/tally.js";
import type { TrialResult } from "../../model/result.js";
import { plainLine } from "../../text/plain-text.js";
import { variantOf } from "../content/matrix-table.js";

/** Names `some` of `all` in few words, such as `no-handler, npm-start; close-only under rollout and drain`. */
export function namesOf(some: readonly TrialResult[], all: readonly TrialResult[]): string {
  const hasScenarios = all.some(({ scenario }) => scenario !== all[0]?.scenario);
  const ofAll = groupBy(all, variantOf);
  const variants = [...groupBy(some, variantOf)].map(([id, own]) => ({
    name: hasScenarios ? id : (own[0] as TrialResult).variant,
    under: own.length === ofAll.get(id)?.length ? "" : ` under ${own.map((it) => it.disruption).join(" and ")}`,
  }));
  const parts = [...groupBy(variants, ({ under }) => under)].map(([under, own]) => {
    if (own.length > 2 && own.length === ofAll.size) return `every variant${under}`;
    return `${own.map(({ name }) => name).join(", ")}${under && own.length > 1 ? ", each" : ""}${under}`;
  });
  return plainLine(parts.join("; "));
}

/** Each distinct note once. One that does not hold for all of `trials` ends with the names of those that it is about. */
export function sharedNotes(
  trials: readonly TrialResult[],
  all: readonly TrialResult[],
  notesOf: (trial: TrialResult) => string[],
): string[] {
  const notes = trials.flatMap((trial) => [...new Set(notesOf(trial))].map((text) => ({ trial, text })));
  return [...groupBy(notes, ({ text }) => text)].map(([text, own]) => {
    const about = own.map(({ trial }) => trial);
    return own.length === trials.length ? text : text.replace(/$/m, () => ` (In ${namesOf(about, all)}.)`);
  });
}
