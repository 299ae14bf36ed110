import { EnvironmentError } from "../../harness/basics/errors.js";
import type { Context } from "../../harness/cluster/host/context.js";
import { readState } from "../../harness/cluster/state.js";

export interface Ratio {
  what: string;
  ours: string;
  theirs: string;
  ratio: number;
  goal: string;
  isMet: boolean;
  /** What the ratio was computed from. */
  samples: object;
}

/** It may keep what it likes in `folder`. */
export type Benchmark = (folder: string, context: Context) => Promise<Ratio[]>;

export async function timed<T>(work: () => Promise<T>): Promise<{ seconds: number; value: T }> {
  const startMs = performance.now();
  const value = await work();
  return { seconds: Math.round((performance.now() - startMs) / 100) / 10, value };
}

export async function refuseRunningCluster({ home }: Context): Promise<void> {
  if (await readState(home))
    throw new EnvironmentError("A cluster would take CPU from this benchmark. Run `drainlab cluster down` first.");
}
