import { randomBytes } from "node:crypto";
import { CLAIMS } from "../claims/table.js";
import { workersOf, type Cluster } from "../cluster/cluster.js";
import type { Context } from "../cluster/context.js";
import { describeCluster } from "../cluster/facts.js";
import { reasonFor } from "../cluster/failure.js";
import { deleteCluster, provideCluster } from "../cluster/lifecycle.js";
import { withClusterLock } from "../cluster/lock.js";
import type { NodeImageName } from "../cluster/node-image/node-image.js";
import { EXIT, messageOf, UserFacingError } from "../errors.js";
import { Interruption } from "../interruption.js";
import { VERSION } from "../package-files.js";
import { counted } from "../quantities.js";
import { FORMAT_VERSION, type Ending, type RunFile } from "../record/run-file.js";
import { createRecordWriter, type RecordWriter } from "../record/writer.js";
import type { Plan } from "../scenario/plan.js";
import { restoreCluster } from "../undo/undo.js";
import type { Progress } from "./progress.js";
import { runRound } from "./round.js";
import { capacityOf, planClaimRounds, planRounds } from "./rounds.js";

export interface RunOptions {
  recordFolder: string;
  command: RunFile["command"];
  /** Trials to a round. Null fits the rounds to the machine. */
  parallel: number | null;
  nodeImage: NodeImageName | undefined;
  progress: Progress;
}

/** Runs the trials and claims, and writes their record, which also says how the run ended. Nothing is judged here. */
export async function recordRun(
  { trials, claims, cluster: spec }: Plan,
  options: RunOptions,
  outer: Context,
): Promise<void> {
  const writer = createRecordWriter(options.recordFolder);
  const run: RunFile = {
    formatVersion: FORMAT_VERSION,
    runId: randomBytes(3).toString("hex"),
    startedAtMs: Date.now(),
    endedAtMs: null,
    versions: { drainlab: VERSION, node: process.version },
    options: { parallel: options.parallel, cluster: spec },
    command: options.command,
    trials,
    claims,
    cluster: null,
    rounds: [],
    ending: null,
  };
  writer.saveRun(run);
  writer.failed.throwIfAborted();

  const signal = AbortSignal.any([outer.signal, writer.failed]);
  try {
    await withClusterLock({ ...outer, signal }, async (context) => {
      const cluster = await provideCluster({ ...spec, nodeImage: options.nodeImage }, context);
      try {
        await runRounds(cluster, run, writer, options.progress, context);
      } finally {
        if (!cluster.state.kept) await deleteCluster(context);
        else if (!context.lockLost?.aborted) await restoreCluster(cluster);
      }
    });
    signal.throwIfAborted();
    run.ending = { kind: "finished" };
  } catch (error) {
    run.ending = endingOf(reasonFor(error, signal));
  }
  writer.saveRun({ ...run, endedAtMs: Date.now() });
  writer.failed.throwIfAborted();
}

async function runRounds(
  cluster: Cluster,
  run: RunFile,
  writer: RecordWriter,
  progress: Progress,
  context: Context,
): Promise<void> {
  const { signal } = context;
  run.cluster = await describeCluster(cluster, signal);
  const machine = { cores: run.cluster.cores, workers: workersOf(cluster).length };
  const claims = CLAIMS.filter(({ id }) => run.claims?.includes(id));
  const trialRounds = planRounds(run.trials, machine, run.options.parallel);
  run.rounds = [...trialRounds, ...planClaimRounds(claims, machine, trialRounds.length)];
  writer.saveRun(run);

  // Before any round, since a build or a pull would load the machine.
  const images = [
    ...run.trials.flatMap(({ app }) => (app === "aspnet" ? app : [])),
    ...claims.flatMap(({ images }) => images ?? []),
  ];
  for (const image of new Set(images)) await cluster.image.provideOnDemand(image, cluster, context);

  for (const plan of run.rounds) {
    await restoreCluster(cluster);
    signal.throwIfAborted();
    const disruption = run.trials.find(({ id }) => id === plan.trials[0]?.id)?.disruption;
    const content = plan.claims
      ? counted(plan.claims.length, "claim")
      : `${disruption}, ${counted(plan.trials.length, "trial")}, up to ${plan.requestsPerSecond} requests a second`;
    progress.note(`Round ${plan.round} of ${run.rounds.length}: ${content}`);
    const carried = capacityOf(machine).requestsPerSecond;
    if (plan.requestsPerSecond > carried) {
      progress.note(
        `Warning: ${machine.cores} cores carry about ${carried} requests a second, so trials may be inconclusive`,
      );
    }
    await runRound(plan, { cluster, run, writer, progress, signal });
  }
}

function endingOf(error: unknown): Ending {
  if (error instanceof Interruption) return { kind: "interrupted", signal: error.signal, exitCode: error.exitCode };
  if (error instanceof UserFacingError) return { kind: "broke-off", message: error.message, exitCode: error.exitCode };
  const message = `This is a bug in drainlab: ${(error instanceof Error && error.stack) || messageOf(error)}`;
  return { kind: "broke-off", message, exitCode: EXIT.bug };
}
