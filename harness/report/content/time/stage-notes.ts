import { groupBy } from "../../../basics/tally.js";
import type { Stage, StageTime } from "../../../model/run-facts.js";
import { duration } from "../../../text/quantities.js";

const WORDS: Record<Stage, string> = {
  cluster: "getting the cluster",
  images: "providing images",
  deploy: "deploying",
  prepare: "preparing repeats",
  traffic: "traffic and disruptions",
  restore: "restoring nodes and pods",
  judge: "choosing what to run next",
  "clean-up": "cleaning up",
};

const LEAST_MS = 500;

/** Where the time went, the longest stage first. */
export function stageNotes(stages: readonly StageTime[] = []): string[] {
  const sum = (some: readonly StageTime[], clock: "durationMs" | "machineCpuMs" | "ownCpuMs"): number =>
    some.reduce((total, it) => total + it[clock], 0);
  const parts = [...groupBy(stages, ({ stage }) => stage)]
    .map(([stage, own]) => ({ stage, ms: sum(own, "durationMs") }))
    .filter(({ ms }) => ms >= LEAST_MS)
    .sort((a, b) => b.ms - a.ms)
    .map(({ stage, ms }) => `${WORDS[stage] ?? stage} ${duration(ms)}`);
  if (parts.length === 0) return [];
  return [
    `Time: ${parts.join(", ")}.`,
    `CPU time: ${duration(sum(stages, "machineCpuMs"))} on this machine, of which drainlab's own process took ${duration(sum(stages, "ownCpuMs"))}.`,
  ];
}
