import type { Claim } from "../claims/claim.js";
import type { Cluster } from "../cluster/cluster.js";
import { livePods, observeNamespace, readyPods, type NamespaceView } from "../observe/namespace.js";
import { createPodLogs, type PodLogs } from "../observe/pod-logs.js";
import type { Recorder } from "../record/writer.js";
import type { Trial } from "../scenario/trial.js";
import type { Target } from "../traffic/probe-job.js";
import { waitFor } from "../wait.js";
import { createDeployment, createService } from "../workload/deploy.js";
import { createNamespace } from "../workload/namespaces.js";
import { explainUnready, problemOf } from "../workload/unready.js";
import { CONTROL_RATE } from "./rounds.js";

// Long enough for a pull to be tried again, or for a neighbour to make room.
const LASTING_PROBLEM_MS = 15_000;

/** A workload that the probe sends requests to: a trial's, a claim's, or a control. */
export interface SubjectSpec extends Pick<Trial, "app" | "settings" | "patches" | "readyTimeoutSeconds"> {
  key: string;
  namespace: string;
  traffic: Pick<Trial["traffic"], "streams" | "rate">;
  trial?: Trial;
  /** Its steps deploy what they need. */
  claim?: Claim;
  recorder: Recorder;
}

export interface Subject extends SubjectSpec {
  view: NamespaceView;
  logs: PodLogs;
  target: Target;
  /** Of the repeats that have ended, for the progress display. */
  totals: { sent: number; failed: number };
}

export type TrialSubject = Subject & { trial: Trial };

/** A control is one pod on one worker, which nothing disrupts: when its requests suffer, the machine is to blame. */
export function controlOn(node: string): Omit<SubjectSpec, "key" | "namespace" | "recorder"> {
  return {
    app: "node",
    settings: { replicas: 1, graceSeconds: 1, pid1: "node", onSignal: "exit", lameDuckSeconds: 0, preStop: null },
    patches: [{ spec: { template: { spec: { nodeName: node } } } }],
    readyTimeoutSeconds: 180,
    traffic: { streams: [{ via: "service", connection: "fresh" }], rate: CONTROL_RATE },
  };
}

/** Creates the namespace and the Service, and records what happens there until `observing` aborts. */
export async function openSubject(
  cluster: Cluster,
  spec: SubjectSpec,
  runId: string,
  observing: AbortSignal,
): Promise<Subject> {
  const { key, namespace, recorder, settings, traffic, trial } = spec;
  recorder.write("harness", { type: "phase", phase: "deploy" });
  await createNamespace(cluster.api, namespace, runId, trial?.id ?? spec.claim?.id);
  const view = await observeNamespace(cluster.api, namespace, recorder, observing);
  const service = await createService(cluster, namespace);
  const { streams, rate } = traffic;
  const target = { subject: key, service, replicas: settings.replicas, streams, rate, holds: trial !== undefined };
  const logs = createPodLogs(cluster.api, namespace, view, recorder, observing);
  return { ...spec, view, logs, target, totals: { sent: 0, failed: 0 } };
}

/** Returns once every replica is ready, or with the reason that they will not be. */
export async function deploySubject(
  cluster: Cluster,
  subject: Subject,
  signal: AbortSignal,
): Promise<string | undefined> {
  const creation = await createDeployment(cluster, subject.namespace, subject, signal);
  return creation ? `Its Deployment was refused: ${creation.refused}` : untilAtRest(cluster, subject, signal);
}

/** Returns once every replica is ready and no other pod is left to answer, or with the reason that this will not be. */
export async function untilAtRest(
  cluster: Cluster,
  subject: Subject,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { namespace, view, settings } = subject;
  const isReady = (): boolean =>
    readyPods(view).length >= settings.replicas &&
    [...view.pods.values()].every((pod) => !pod.metadata?.deletionTimestamp);
  let lastHealthyMs = performance.now();
  const isStuck = (): boolean => {
    if (!livePods(view).some(problemOf)) lastHealthyMs = performance.now();
    return performance.now() - lastHealthyMs > LASTING_PROBLEM_MS;
  };
  await waitFor(() => isReady() || isStuck(), { timeoutMs: subject.readyTimeoutSeconds * 1000, signal });
  return isReady() ? undefined : explainUnready(cluster.api, namespace);
}
