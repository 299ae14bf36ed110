/** The cluster's start and the matrix, against the first release. Each version makes its own cluster, in turn. */
import { existsSync } from "node:fs";
import { mkdir, readFile, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { execa } from "execa";
import { median } from "simple-statistics";
import { packageFile } from "../../harness/basics/package-files.js";
import { runCommand } from "../../harness/cluster/host/command.js";
import type { Context } from "../../harness/cluster/host/context.js";
import type { RunResult } from "../../harness/model/result.js";
import { askAheadForOwnEngine } from "../../harness/provision/predict.js";
import { refuseRunningCluster, timed, type Benchmark, type Ratio } from "./ratio.js";

const COMMIT = "a133345";
const LAPS = 3;
const GOALS = { start: 0.75, matrix: 0.65 };
// Unless they are named, the release also runs drain+poweroff.
const DISRUPTIONS = ["rollout", "drain", "poweroff"].flatMap((name) => ["--disruption", name]);

interface Version {
  checkout: string;
  home: string;
}

/** It has a home of its own, since each version removes the other's builds. Both are kept for the next time. */
async function buildRelease({ home, signal, note }: Context): Promise<Version> {
  const release = { checkout: join(home, COMMIT, "checkout"), home: join(home, COMMIT) };
  if (existsSync(join(release.checkout, "dist/probe.cjs"))) return release;
  note(`Building commit ${COMMIT} (once)`);
  await rm(release.checkout, { recursive: true, force: true });
  await mkdir(release.checkout, { recursive: true });
  await execa("git", ["archive", COMMIT], { cwd: packageFile() }).pipe("tar", ["-x", "-C", release.checkout]);
  await runCommand("npm", ["ci"], { cwd: release.checkout, signal });
  return release;
}

async function drainlab({ checkout, home }: Version, args: string[], signal?: AbortSignal): Promise<void> {
  const command = [join(checkout, "bin/drainlab.js"), ...args];
  // A run that does not end as expected has a result, which says so.
  const reject = args[0] !== "run";
  const options = { env: { DRAINLAB_HOME: home }, cancelSignal: signal, forceKillAfterDelay: false as const, reject };
  await execa(process.execPath, command, options);
  signal?.throwIfAborted();
}

/** Returns how long the cluster took to start. */
async function withCluster(version: Version, signal: AbortSignal, work?: () => Promise<void>): Promise<number> {
  try {
    const { seconds } = await timed(() => drainlab(version, ["cluster", "up"], signal));
    await work?.();
    return seconds;
  } finally {
    await drainlab(version, ["cluster", "down"]);
  }
}

const evidenceOf = ({ trials }: RunResult): unknown[] =>
  trials.map(({ id, repeats, terminations, rate, streams }) => [id, repeats, terminations, rate, streams.length]);

function ratioOf(
  what: string,
  ours: number[],
  theirs: number[],
  goal: number,
  facts: Record<string, boolean> = {},
): Ratio {
  const ratio = median(ours) / median(theirs);
  return {
    what,
    ours: `${median(ours)} s`,
    theirs: `${median(theirs)} s at ${COMMIT}`,
    ratio,
    goal: `at most ${goal}`,
    isMet: ratio <= goal && Object.values(facts).every(Boolean),
    samples: { ours, theirs, ...facts },
  };
}

export const release: Benchmark = async (folder, context) => {
  const { home, signal } = context;
  await refuseRunningCluster(context);
  await askAheadForOwnEngine(signal);
  const versions = { ours: { checkout: packageFile(), home }, theirs: await buildRelease(context) };
  const starts = { ours: [] as number[], theirs: [] as number[] };
  const matrices = { ours: [] as number[], theirs: [] as number[] };
  const sides = ["theirs", "ours"] as const;

  // This fills the caches of builds.
  for (const side of sides) await withCluster(versions[side], signal);
  for (let lap = 1; lap <= LAPS; lap++) {
    for (const side of sides) {
      const run = (): Promise<void> =>
        drainlab(versions[side], ["run", ...DISRUPTIONS, "--out", resolve(folder, side)], signal);
      const runMatrix = async (): Promise<void> => void matrices[side].push((await timed(run)).seconds);
      starts[side].push(await withCluster(versions[side], signal, lap === LAPS ? runMatrix : undefined));
    }
  }

  const resultOf = async (side: string): Promise<RunResult> =>
    JSON.parse(await readFile(join(folder, side, "result.json"), "utf8")) as RunResult;
  const [ours, theirs] = [await resultOf("ours"), await resultOf("theirs")];
  return [
    ratioOf("The matrix's rollout, drain and poweroff", matrices.ours, matrices.theirs, GOALS.matrix, {
      endedAsExpected: ours.exitCode === 0,
      hasSameEvidence: isDeepStrictEqual(evidenceOf(ours), evidenceOf(theirs)),
    }),
    ratioOf("Starting a cluster", starts.ours, starts.theirs, GOALS.start),
  ];
};
