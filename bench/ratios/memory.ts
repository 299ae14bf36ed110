/** The peak memory of drainlab's process in the matrix's rollouts, with ten times the repeats and with the usual ones. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { DRAINLAB } from "../../harness/api/call.js";
import { lossesOf, readResult } from "../../harness/api/index.js";
import { DEFAULTS } from "../../harness/scenario/defaults.js";
import type { Benchmark } from "./ratio.js";

const GOAL = 1.5;

interface Sample {
  megabytes: number;
  requests: number;
  seconds: number;
  /** Every trial went through all of its repeats. */
  isWhole: boolean;
}

async function measure(repeat: number, out: string, signal: AbortSignal): Promise<Sample> {
  const peakFile = `${out}-peak`;
  const hook = ["--import", new URL("peak-memory.js", import.meta.url).href];
  const args = [...hook, DRAINLAB, "run", "--disruption=rollout", `--repeat=${repeat}`, `--out=${out}`];
  const options = { env: { PEAK_FILE: peakFile }, reject: false, cancelSignal: signal, forceKillAfterDelay: false };
  await execa(process.execPath, args, options);
  signal.throwIfAborted();
  const { trials, durationMs } = await readResult(out);
  return {
    megabytes: Math.round(Number(await readFile(peakFile, "utf8")) / 1e6),
    requests: lossesOf(trials.flatMap(({ streams }) => streams)).sent,
    seconds: Math.round((durationMs ?? 0) / 1000),
    isWhole: trials.every(({ repeats }) => repeats === repeat),
  };
}

export const memory: Benchmark = async (folder, { signal }) => {
  const usual = await measure(DEFAULTS.repeat, join(folder, "usual"), signal);
  const long = await measure(10 * DEFAULTS.repeat, join(folder, "long"), signal);
  const ratio = long.megabytes / usual.megabytes;
  return [
    {
      what: "Peak memory of a run ten times as long",
      ours: `${long.megabytes} MB`,
      theirs: `${usual.megabytes} MB in the usual run`,
      ratio,
      goal: `at most ${GOAL}`,
      isMet: ratio <= GOAL && usual.isWhole && long.isWhole,
      samples: { usual, long },
    },
  ];
};
