import type { Recorded } from "../../record/entries.js";

/** From the start of a trial's or a claim's deployment to the end of its record. Empty if it never started. */
export function durationOf({ harness }: Pick<Recorded, "harness">): { durationMs?: number } {
  const start = harness.find((entry) => entry.type === "phase" && entry.phase === "deploy");
  const end = harness.at(-1);
  return start && end ? { durationMs: Math.max(0, Math.round(end.atMs - start.atMs)) } : {};
}
