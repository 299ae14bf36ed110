import { setMaxListeners } from "node:events";
import { CLAIMS } from "../../scenarios/claims/table.js";
import { allEnded } from "../basics/wait.js";
import { workersOf } from "../cluster/cluster.js";
import { createNamespace } from "../cluster/namespaces.js";
import { checkRoom } from "../cluster/pods/unready.js";
import type { VictimNode } from "../disruption/disruption.js";
import { describeApiError } from "../kube/api.js";
import { needsVictimNode } from "../model/disruptions.js";
import { observeNodes } from "../observe/nodes.js";
import type { Inputs } from "../plan/inputs.js";
import type { RoundPlan, RunFile } from "../record/run-file.js";
import type { Recorder, RecordWriter } from "../record/writer.js";
import { ProbeLost } from "../traffic/control/channel.js";
import { launchProbes } from "../traffic/control/launch.js";
import type { Placement } from "../traffic/control/probe-job.js";
import { createProbes } from "../traffic/control/probes.js";
import type { WorkloadContext, WorkloadSpec } from "../workloads/workload.js";
import { CLAIMS_ROUND_SECONDS, runClaims, type ClaimSubject } from "./lab/claims.js";
import type { Progress } from "./progress.js";
import { withRunningRound, type RunningRound } from "./round/running-round.js";
import {
  controlOn,
  isControl,
  isTrial,
  openSubject,
  showStep,
  untilAtRest,
  type Subject,
  type SubjectSpec,
} from "./round/subject.js";
import { longestRepeatSeconds, runRepeats } from "./trial/repeats.js";

// Node fires a timer at once if it is much longer than this.
const LONGEST_TIMER_SECONDS = 2_000_000;

export interface RoundContext extends Omit<WorkloadContext, "observing"> {
  /** For the namespaces of trials. */
  namespaceMetadata: NonNullable<WorkloadSpec["namespaceMetadata"]>;
  inputs: Inputs;
  placement: Placement;
  run: RunFile;
  writer: RecordWriter;
  progress: Progress;
  settlingMs: RunningRound["settlingMs"];
  beginStage: RunningRound["beginStage"];
}

/** Runs the trials or claims of a round side by side, and records them. The caller restores the cluster. */
export async function runRound(plan: RoundPlan, context: RoundContext): Promise<void> {
  const { cluster, runId, run, inputs, placement, writer, progress, beginStage, signal } = context;
  beginStage("deploy");
  const recorder = writer.recorder(plan.folder);
  recorder.write("harness", { type: "phase", phase: "deploy" });
  const prefix = `drainlab-${runId}-r${plan.round}`;
  const specs = subjectsOf(plan, prefix, context);
  // Observing outlasts an interruption, so that what was seen until the end is recorded.
  const observing = new AbortController();
  setMaxListeners(0, observing.signal, signal);
  const probes = createProbes(recorder);

  progress.showTrials([...plan.trials, ...(plan.claims ?? [])].map(({ id }) => id));
  try {
    for (const spec of specs) showStep(progress, spec, "deploying");
    const nodes = cluster.can.reachNodes ? await observeNodes(cluster.api, recorder, observing.signal) : undefined;
    const name = cluster.victim ?? "";
    const node: VictimNode = {
      cluster,
      name,
      signal,
      object: () => nodes?.get(name),
      record: (action) => recorder.write("harness", { type: "node-action", node: name, action }),
    };
    const probeName = `${prefix}-probe`;
    if (placement.namespace === undefined) await createNamespace(cluster, probeName, runId);
    const opening = { ...context, observing: observing.signal };
    const subjects = await allEnded(specs.map((spec) => openSubject(spec, opening)));

    const [first] = subjects;
    const probePlan = {
      namespace: placement.namespace ?? probeName,
      name: placement.namespace === undefined ? "probe" : probeName,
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
    const controls = ready.filter(isControl);
    const trials = ready.filter(isTrial);
    const claims = ready.filter((subject): subject is ClaimSubject => subject.claim !== undefined);
    const shared = {
      cluster,
      runId,
      cores: run.cluster?.cores ?? 1,
      probes,
      controls,
      recorder,
      node,
      progress,
      settlingMs: context.settlingMs,
      beginStage,
      signal,
    };
    beginStage(plan.claims ? "traffic" : "prepare");
    await withRunningRound(shared, ready, (round) =>
      plan.claims ? runClaims(round, claims, run.options.parallel) : runRepeats(round, trials),
    );
    for (const { trial, confinement } of trials) {
      // Every trial has finished by now, so a failure here must not be recorded as a gap.
      const refusals = await confinement.refusals().catch(() => undefined);
      if (refusals) progress.note(`${trial.id}: ${refusals}`);
    }
  } catch (error) {
    signal.throwIfAborted();
    recorder.write("harness", { type: "gap", detail: describeRoundFailure(error) });
  } finally {
    probes.close();
    observing.abort();
    // Finishing records the length of each file, which shows if one is later cut short or lost.
    for (const control of specs.filter(isControl)) control.recorder.finish();
    recorder.finish();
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
  const trials = subjects.filter(isTrial);
  if (trials.length === 0) return CLAIMS_ROUND_SECONDS;
  const repeats = Math.max(...trials.map(({ trial }) => trial.repeat));
  // At worst the trials take their turns one by one.
  const repeatSeconds = trials.reduce((sum, subject) => sum + longestRepeatSeconds(subject), 0);
  const deploySeconds = subjects.map((it) => it.deploySeconds + (it.gateway ? it.readyTimeoutSeconds : 0));
  return Math.min(LONGEST_TIMER_SECONDS, Math.max(...deploySeconds) + repeats * repeatSeconds);
}

/** Returns the subjects that got ready, or none if a control did not. It records why the others did not. */
async function deployAll(subjects: Subject[], ofRound: Recorder, context: RoundContext): Promise<Subject[]> {
  const { cluster, progress, signal } = context;

  async function deploy(subject: Subject): Promise<boolean> {
    const { trial, claim, recorder, confinement } = subject;
    if (claim) return true;
    // The route comes first, since a balancer's readiness gate goes only into pods that are created after it.
    const detail =
      (await subject.gateway?.deploy()) ?? (await subject.deploy()) ?? (await untilAtRest(cluster, subject, signal));
    subject.deployedAtMs = performance.now();
    if (detail === undefined) return true;
    if (trial) {
      const reason = checkRoom(cluster, trial, detail) ?? (await confinement.explain(detail));
      recorder.write("harness", { type: "not-ready", detail: reason });
      recorder.finish();
      showStep(progress, subject, "gave up");
      // Pods that crash over and over would load the machine.
      await subject.remove();
    } else {
      ofRound.write("harness", { type: "gap", detail: `A control pod never got ready. ${detail}` });
    }
    return false;
  }

  const isReady = await allEnded(subjects.map(deploy));
  if (subjects.some((subject, index) => isControl(subject) && !isReady[index])) return [];
  return subjects.filter((_, index) => isReady[index]);
}

// A lost probe or a failed API call ends the round, whose open trials are inconclusive. Other errors end the run.
function describeRoundFailure(error: unknown): string {
  if (error instanceof ProbeLost) return `The probe died or was cut off. Run the trial again.\n${error.message}`;
  const apiError = describeApiError(error);
  if (apiError === undefined) throw error;
  return `A call to the Kubernetes API failed. If the machine is busy, lower --parallel.\n${apiError}`;
}
