import { setMaxListeners } from "node:events";
import { CLAIMS } from "../../../scenarios/claims/table.js";
import { workersOf } from "../../cluster/cluster.js";
import { createNamespace } from "../../cluster/pods/namespaces.js";
import { checkRoom } from "../../cluster/pods/unready.js";
import type { VictimNode } from "../../disruption/disruption.js";
import { describeApiError } from "../../kube/api.js";
import { needsVictimNode } from "../../model/disruptions.js";
import { observeNodes } from "../../observe/nodes.js";
import type { Inputs } from "../../plan/inputs.js";
import type { RoundPlan, RunFile } from "../../record/run-file.js";
import type { Recorder, RecordWriter } from "../../record/writer.js";
import { ProbeLost } from "../../traffic/control/channel.js";
import { launchProbes } from "../../traffic/control/launch.js";
import type { Placement } from "../../traffic/control/probe-job.js";
import { createProbes } from "../../traffic/control/probes.js";
import { allEnded } from "../../wait.js";
import type { WorkloadContext, WorkloadSpec } from "../../workloads/workload.js";
import { CLAIMS_ROUND_SECONDS, runClaims } from "../lab/claims.js";
import type { Progress } from "../progress.js";
import { longestRepeatSeconds, runRepeats } from "../trial/repeats.js";
import { withStage } from "./stage.js";
import { controlOn, openSubject, untilAtRest, type Subject, type SubjectSpec, type TrialSubject } from "./subject.js";

// Node fires a longer timer at once.
const LONGEST_TIMER_SECONDS = 2_000_000;

export interface RoundContext extends Pick<WorkloadContext, "cluster" | "patcher" | "signal"> {
  /** For the namespaces of trials. */
  namespaceMetadata: NonNullable<WorkloadSpec["namespaceMetadata"]>;
  inputs: Inputs;
  placement: Placement;
  run: RunFile;
  writer: RecordWriter;
  progress: Progress;
}

/** Runs the trials or claims of a round side by side, and records them. The caller restores the cluster. */
export async function runRound(plan: RoundPlan, context: RoundContext): Promise<void> {
  const { cluster, run, inputs, placement, patcher, writer, progress, signal } = context;
  const { runId } = run;
  const recorder = writer.recorder(plan.folder);
  recorder.write("harness", { type: "phase", phase: "deploy" });
  const prefix = `drainlab-${runId}-r${plan.round}`;
  const specs = subjectsOf(plan, prefix, context);
  // Observing outlasts an interruption, so that what was seen until the end is recorded.
  const observing = new AbortController();
  setMaxListeners(0, observing.signal, signal);
  const probes = createProbes(recorder);
  const [first] = specs;

  progress.showTrials([...plan.trials, ...(plan.claims ?? [])].map(({ id }) => id));
  try {
    for (const { trial } of specs) if (trial) progress.trialStep(trial.id, "deploying", 0, trial.repeat);
    const nodes = cluster.can.reachNodes ? await observeNodes(cluster.api, recorder, observing.signal) : undefined;
    const name = cluster.victim ?? "";
    const node: VictimNode = {
      cluster,
      name,
      signal,
      object: () => nodes?.get(name),
      record: (action) => recorder.write("harness", { type: "node-action", node: name, action }),
    };
    const home = `${prefix}-probe`;
    if (placement.namespace === undefined) await createNamespace(cluster, home, runId);
    const { nodeSelector } = placement;
    const opening = {
      cluster,
      runId,
      patcher,
      egress: inputs.egress,
      nodeSelector,
      observing: observing.signal,
      signal,
    };
    const subjects = await allEnded(specs.map((spec) => openSubject(spec, opening)));

    const probePlan = {
      namespace: placement.namespace ?? home,
      name: placement.namespace === undefined ? "probe" : home,
      runId,
      placement,
      targets: subjects.map(({ target }) => target),
      count: first?.trial?.traffic.probes ?? 1,
      victim: first?.victim,
      script: first?.trial && inputs.k6Script,
      deadlineSeconds: longestRoundSeconds(subjects),
    };
    const launched = launchProbes(cluster, probes, probePlan, AbortSignal.any([signal, observing.signal]));
    const deployed = deployAll(subjects, recorder, context);
    await allEnded<unknown>([launched, deployed]);
    const ready = await deployed;
    const controls = ready.filter(({ trial, claim }) => !trial && !claim);
    const trials = ready.filter((subject): subject is TrialSubject => subject.trial !== undefined);
    const claims = ready.filter(({ claim }) => claim);
    await withStage(
      { cluster, cores: run.cluster?.cores ?? 1, probes, recorder, node, progress, signal },
      ready,
      (stage) =>
        plan.claims ? runClaims(stage, claims, controls, run.options.parallel) : runRepeats(stage, trials, controls),
    );
    for (const { trial, confinement } of trials) {
      // Every trial is finished, and a failure here must not make a gap in the record.
      const refusals = await confinement.refusals().catch(() => undefined);
      if (refusals) progress.note(`${trial.id}: ${refusals}`);
    }
  } catch (error) {
    signal.throwIfAborted();
    recorder.write("harness", { type: "gap", detail: describeBreak(error) });
  } finally {
    probes.close();
    observing.abort();
    // Their lengths show a file that is later cut short or lost.
    for (const shared of [...specs.filter(({ trial, claim }) => !trial && !claim), { recorder }])
      shared.recorder.finish();
    progress.showTrials([]);
  }
}

function subjectsOf(plan: RoundPlan, prefix: string, context: RoundContext): SubjectSpec[] {
  const { cluster, run, inputs, writer } = context;
  const { labels, annotations } = context.namespaceMetadata;
  const place = (key: string, folder: string): Pick<SubjectSpec, "key" | "namespace" | "recorder"> => ({
    key,
    namespace: `${prefix}-${key}`,
    recorder: writer.recorder(folder),
  });
  const trials = plan.trials.flatMap(({ id, folder, repeat }, index) =>
    run.trials
      .filter((trial) => trial.id === id)
      .map((trial) => ({ ...trial, repeat: repeat ?? trial.repeat }))
      .map((trial) => ({
        ...trial,
        trial,
        input: inputs.ofTrials.get(id),
        victim: needsVictimNode(trial.disruption) ? cluster.victim : undefined,
        namespaceMetadata: { labels, annotations: { ...annotations, "drainlab/trial": id } },
        ...place(`t${index + 1}`, folder),
      })),
  );
  const claims = (plan.claims ?? []).map(({ id, folder }, index) => ({
    ...controlOn(""),
    claim: CLAIMS.find((claim) => claim.id === id),
    namespaceMetadata: { annotations: { "drainlab/trial": id } },
    ...place(`k${index + 1}`, folder),
  }));
  const controls = plan.controls.map((folder, index) => ({
    ...controlOn(workersOf(cluster)[index] ?? ""),
    ...place(`c${index + 1}`, folder),
  }));
  return [...trials, ...claims, ...controls];
}

function longestRoundSeconds(subjects: Subject[]): number {
  const trials = subjects.flatMap(({ trial, input }) => (trial ? { trial, input } : []));
  if (trials.length === 0) return CLAIMS_ROUND_SECONDS;
  const repeats = Math.max(...trials.map(({ trial }) => trial.repeat));
  // At worst the trials take their turns one by one.
  const repeatSeconds = trials.reduce((sum, subject) => sum + longestRepeatSeconds(subject), 0);
  const deploySeconds = subjects.map((subject) => subject.deploySeconds);
  return Math.min(LONGEST_TIMER_SECONDS, Math.max(...deploySeconds) + repeats * repeatSeconds);
}

/** Returns the subjects that got ready. The others have their reason recorded, and hold nobody up. */
async function deployAll(
  subjects: Subject[],
  round: Recorder,
  { cluster, progress, signal }: RoundContext,
): Promise<Subject[]> {
  const ready = await allEnded(
    subjects.map(async (subject) => {
      const detail = subject.claim
        ? undefined
        : ((await subject.deploy()) ?? (await untilAtRest(cluster, subject, signal)));
      const { trial, recorder } = subject;
      if (detail === undefined) return [subject];
      if (trial) {
        checkRoom(cluster, trial, detail);
        recorder.write("harness", { type: "not-ready", detail: await subject.confinement.explain(detail) });
        recorder.finish();
        progress.trialStep(trial.id, "gave up", 0, trial.repeat);
        // Pods that crash over and over would load the machine.
        await subject.remove();
      } else {
        round.write("harness", { type: "gap", detail: `A control pod never got ready. ${detail}` });
      }
      return [];
    }),
  );
  const controlsAreReady = ready.every((kept, index) => kept.length > 0 || subjects[index]?.trial);
  return controlsAreReady ? ready.flat() : [];
}

// These end a round, and leave its unfinished trials inconclusive. Any other error ends the run.
function describeBreak(error: unknown): string {
  if (error instanceof ProbeLost) return `The probe died or was cut off. Run the trial again.\n${error.message}`;
  const apiError = describeApiError(error);
  if (apiError === undefined) throw error;
  return `A call to the Kubernetes API failed. If the machine is busy, lower --parallel.\n${apiError}`;
}
