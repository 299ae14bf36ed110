import { randomBytes } from "node:crypto";
import { CLAIMS } from "../../scenarios/claims/table.js";
import { EXIT, messageOf, UserFacingError } from "../basics/errors.js";
import { Interruption } from "../basics/interruption.js";
import { VERSION } from "../basics/package-files.js";
import { isKindCluster, workersOf, type Cluster } from "../cluster/cluster.js";
import type { Context } from "../cluster/host/context.js";
import type { NodeImageName } from "../cluster/images.js";
import { namespaceMetadataOf } from "../cluster/namespaces.js";
import { measureFreeRoom, type FreeRoom } from "../cluster/nodes/free-room.js";
import { clearSamples, restoreCluster } from "../disruption/undo/undo.js";
import { userFacingErrorOf } from "../kube/failure.js";
import { secretsOf } from "../manifests/read/secrets.js";
import type { Ending, StageTime, TuneAnswer } from "../model/run-facts.js";
import type { Trial } from "../model/trial.js";
import type { Plan } from "../plan/plan.js";
import { describeCluster } from "../provision/facts.js";
import { RECORD_VERSION, type RoundPlan, type RunFile } from "../record/run-file.js";
import { createRecordWriter, type RecordWriter } from "../record/writer.js";
import type { Sharing } from "../secrets/redact.js";
import { counted } from "../text/quantities.js";
import type { Placement } from "../traffic/control/probe-job.js";
import { createPatcher } from "../workloads/sample/patch.js";
import { checkListed, mayRun } from "./listed.js";
import type { Progress } from "./progress.js";
import { provideImages, type ImageOptions } from "./provide-images.js";
import { describeCost } from "./round/fit.js";
import { capacityOf, planClaimRounds, planRounds, type Attempt } from "./round/plan-rounds.js";
import { createStopwatch, type Stopwatch } from "./round/stopwatch.js";
import { runRound } from "./run-round.js";
import { withCluster } from "./with-cluster.js";

export interface RecordingOptions extends ImageOptions {
  recordFolder: string;
  command: RunFile["command"];
  /** The number of trials in a round. With null, rounds are sized to the machine. */
  parallel: number | null;
  nodeImage: NodeImageName | undefined;
  /** The user's cluster, in place of drainlab's own. */
  borrowed: Cluster | undefined;
  likeNamespace: string | undefined;
  placement: Placement;
  progress: Progress;
  sharing?: Sharing;
  /** Called after the last planned round. It returns trials that depend on the results so far, or the answer. */
  moreTrials?: (recordFolder: string) => Promise<Trial[] | TuneAnswer>;
  /** Called once, after everything else has run. It returns the trials and claims to run once more. */
  toRetry?: () => Promise<{ id: string; repeat?: number }[]>;
}

/** Runs the trials and claims and writes their record, including how the run ended. It judges nothing. */
export async function recordRun(plan: Plan, options: RecordingOptions, outer: Context): Promise<void> {
  const { trials, claims, cluster: spec, inputs } = plan;
  const secrets = [...inputs.secrets, ...secretsOf(trials.map(({ patches }) => patches))];
  const writer = createRecordWriter(options.recordFolder, secrets, options.sharing);
  const stages: StageTime[] = [];
  const stopwatch = createStopwatch(stages);
  const run: RunFile = {
    formatVersion: RECORD_VERSION,
    runId: randomBytes(3).toString("hex"),
    startedAtMs: Date.now(),
    endedAtMs: null,
    versions: { drainlab: VERSION, node: process.version },
    options: { parallel: options.parallel, cluster: spec },
    command: options.command,
    trials,
    leftOut: plan.leftOut,
    unchanged: plan.unchanged,
    claims,
    cluster: null,
    rounds: [],
    stages,
    ending: null,
  };
  writer.saveRun(run);
  writer.failed.throwIfAborted();

  const signal = AbortSignal.any([outer.signal, writer.failed]);
  try {
    const { borrowed, nodeImage, placement } = options;
    const request = { runId: run.runId, wanted: { ...spec, nodeImage }, borrowed, probeNamespace: placement.namespace };
    if (trials.length + claims.length > 0) {
      stopwatch.begin("cluster");
      await withCluster(request, { ...outer, signal }, (cluster, context) =>
        runRounds(cluster, { run, writer, inputs, options, stopwatch }, context).finally(() =>
          stopwatch.begin("clean-up"),
        ),
      );
    }
    signal.throwIfAborted();
    run.ending = { kind: "finished" };
  } catch (error) {
    run.ending = endingOf(userFacingErrorOf(error, signal));
  }
  stopwatch.stop();
  writer.saveRun({ ...run, endedAtMs: Date.now() });
  writer.failed.throwIfAborted();
}

interface RunState extends Pick<Plan, "inputs"> {
  run: RunFile;
  writer: RecordWriter;
  options: RecordingOptions;
  stopwatch: Stopwatch;
}

async function runRounds(found: Cluster, state: RunState, context: Context): Promise<void> {
  const { run, writer, inputs, options, stopwatch } = state;
  const { progress, placement, likeNamespace } = options;
  const { signal } = context;
  stopwatch.begin("images");
  const cluster = await provideImages(
    found,
    { trials: run.trials, claims: run.claims ?? [], inputs },
    options,
    context,
  );
  const namespaceMetadata = likeNamespace === undefined ? {} : await namespaceMetadataOf(cluster.api, likeNamespace);
  const ofWorkloads = { cluster, runId: run.runId, nodeSelector: placement.nodeSelector };
  const patcher = createPatcher(context);
  const settlingMs = new Map<string, number>();
  const roundContext = { ...ofWorkloads, patcher, run, inputs, writer, progress, placement, namespaceMetadata, signal };
  run.cluster = await describeCluster(cluster, signal);
  const machine = { cores: run.cluster.cores, workers: run.command?.name === "watch" ? 0 : workersOf(cluster).length };
  const free = cluster.can.reachNodes ? await measureFreeRoom(cluster, signal) : undefined;

  const hasOnlySamples = cluster.can.clearAnyRun && inputs.ofTrials.size === 0 && !run.claims?.length;

  async function planAndRun(trials: Trial[], claimIds: string[] = []): Promise<void> {
    const attemptOf = (trial: Trial): Attempt => ({ ...trial, input: inputs.ofTrials.get(trial.id) });
    for (const trial of trials.filter(mayRun))
      await checkListed([trial], () => planRounds([attemptOf(trial)], { ...machine, free }, 1));
    const attempts = trials.filter(mayRun).map(attemptOf);
    const claims = CLAIMS.filter(({ id }) => claimIds.includes(id));
    function planIn(room: FreeRoom | undefined): RoundPlan[] {
      const sized = { ...machine, free: room };
      const ofTrials = planRounds(attempts, sized, run.options.parallel, run.rounds.length);
      return [...ofTrials, ...planClaimRounds(claims, sized, run.rounds.length + ofTrials.length)];
    }
    const added = planIn(free);
    const cost = free && run.rounds.length === 0 && describeCost(free, (room) => planIn(room).length);
    if (cost) progress.note(cost);
    run.rounds.push(...added);
    writer.saveRun(run);

    for (const plan of added) {
      stopwatch.begin("clean-up");
      await (hasOnlySamples ? clearSamples : restoreCluster)(cluster);
      signal.throwIfAborted();
      const ofTotal = options.moreTrials ? "" : ` of ${run.rounds.length}`;
      progress.note(`Round ${plan.round}${ofTotal}: ${describeRound(plan, run)}`);
      const most = capacityOf(machine).requestsPerSecond;
      // Only drainlab's own cluster runs on this machine.
      if (isKindCluster(cluster) && plan.requestsPerSecond > most) {
        progress.note(
          `Warning: ${machine.cores} cores carry about ${most} requests a second, so trials may be inconclusive`,
        );
      }
      await runRound(plan, { ...roundContext, settlingMs, beginStage: (stage) => stopwatch.begin(stage, plan.round) });
    }
    if (options.moreTrials ?? options.toRetry) stopwatch.begin("judge");
  }

  await planAndRun(run.trials, run.claims);

  while (options.moreTrials && !run.answer) {
    const more = await options.moreTrials(options.recordFolder);
    if (!Array.isArray(more)) run.answer = more;
    else if (more.length === 0) break;
    else {
      run.trials = [...run.trials, ...more];
      await planAndRun(more);
    }
  }

  const repeats = new Map((await options.toRetry?.())?.map(({ id, repeat }) => [id, repeat]));
  const ids = [...repeats.keys()].filter((id) => run.trials.every((trial) => trial.id !== id || mayRun(trial)));
  if (ids.length === 0) return;
  progress.note(`Inconclusive, and so run once more: ${ids.join(", ")}`);
  const again = run.trials
    .filter(({ id }) => ids.includes(id))
    .map((it) => ({ ...it, retryRepeat: repeats.get(it.id) }));
  await planAndRun(again, ids);
}

function describeRound({ trials, claims, requestsPerSecond }: RoundPlan, run: RunFile): string {
  if (claims) return counted(claims.length, "claim");
  const disruption = run.trials.find(({ id }) => id === trials[0]?.id)?.disruption;
  return `${disruption}, ${counted(trials.length, "trial")}, up to ${requestsPerSecond} requests a second`;
}

function endingOf(error: unknown): Ending {
  if (error instanceof Interruption) return { kind: "interrupted", signal: error.signal, exitCode: error.exitCode };
  if (error instanceof UserFacingError) return { kind: "broke-off", message: error.message, exitCode: error.exitCode };
  const message = `This is a bug in drainlab: ${(error instanceof Error && error.stack) || messageOf(error)}`;
  return { kind: "broke-off", message, exitCode: EXIT.bug };
}
