import type { Context } from "../../harness/cluster/host/context.js";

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
