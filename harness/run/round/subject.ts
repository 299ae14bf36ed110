import { waitFor } from "../../basics/wait.js";
import type { Claim } from "../../claims/claim.js";
import type { Cluster } from "../../cluster/cluster.js";
import { createStuckCheck } from "../../cluster/pods/unready.js";
import { dialectOf } from "../../model/streams.js";
import type { Trial } from "../../model/trial.js";
import { livePods, readyPods } from "../../observe/namespace.js";
import type { Target } from "../../traffic/control/probe-job.js";
import { openClient, type Client } from "../../workloads/client/open.js";
import { openGateway } from "../../workloads/gateway/open.js";
import type { Gateway } from "../../workloads/gateway/shared/gateway.js";
import { openWorkload } from "../../workloads/open.js";
import type { Workload, WorkloadContext, WorkloadSpec } from "../../workloads/workload.js";
import type { Progress, TrialStep } from "../progress.js";
import { CONTROL_RATE } from "./plan-rounds.js";
import type { Routing } from "./routing.js";

export interface SubjectSpec extends WorkloadSpec {
  key: string;
  trial?: Trial;
  /** A claim's own steps deploy what they need. */
  claim?: Claim;
}

/** A workload that the probe sends requests to: a trial's, a claim's, or a control. */
export interface Subject extends SubjectSpec, Workload {
  target: Target;
  gateway?: Gateway;
  client?: Client;
  /** The headers by which the first answer named its server. */
  serverHeaders?: string[];
  /** When its first pods were ready, by `performance.now()`. */
  deployedAtMs?: number;
  /** The routing of the latest repeat. */
  routing?: Routing;
  /** The requests of the repeats that have ended, for the progress display. */
  totals: { sent: number; failed: number };
}

export type TrialSubject = Subject & { trial: Trial };

export const isTrial = (subject: Subject): subject is TrialSubject => subject.trial !== undefined;
export const isControl = ({ trial, claim }: SubjectSpec): boolean => !trial && !claim;

export function showStep(progress: Progress, { trial, recorder }: SubjectSpec, step: TrialStep): void {
  if (trial) progress.trialStep(trial.id, step, recorder.repeat, trial.repeat);
}

export async function openSubject(spec: SubjectSpec, context: WorkloadContext): Promise<Subject> {
  const { key, recorder, settings, traffic, trial } = spec;
  recorder.write("harness", { type: "phase", phase: "deploy" });
  const workload = await openWorkload(spec, context);
  const { streams, rate, engine, slowRequestSeconds } = traffic;
  const flow = { streams, rate, engine, slowRequestSeconds, dialect: dialectOf(traffic), holds: trial !== undefined };
  const target = { ...flow, subject: key, service: workload.service, url: workload.url, replicas: settings.replicas };
  const gateway = trial?.traffic.gateway && (await openGateway(trial.traffic.gateway, spec, context));
  const client = workload.clientPod && openClient(workload.clientPod, spec, context);
  return { ...spec, ...workload, target, gateway, client, totals: { sent: 0, failed: 0 } };
}

/** A control is one pod on one worker that nothing disrupts. If its requests suffer, the machine is to blame. */
export function controlOn(node: string): Omit<SubjectSpec, "key" | "namespace" | "recorder"> {
  return {
    app: "node",
    settings: { replicas: 1, graceSeconds: 1, pid1: "node", onSignal: "exit", lameDuckSeconds: 0, preStop: null },
    patches: [{ spec: { template: { spec: { nodeName: node } } } }],
    readyTimeoutSeconds: 180,
    traffic: { streams: [{ via: "service", connection: "fresh" }], rate: CONTROL_RATE },
  };
}

/** Waits until every replica is ready and no pod is terminating. If that does not happen, it returns the reason. */
export async function untilAtRest(
  cluster: Cluster,
  subject: Subject,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { view, isUsers, readyTimeoutSeconds } = subject;
  const isReady = (): boolean =>
    readyPods(view).length >= subject.replicas() &&
    [...view.pods.values()].every((pod) => !pod.metadata?.deletionTimestamp);
  const isStuck = createStuckCheck(cluster, { isPatient: isUsers });
  const isDecided = (): boolean => isReady() || isStuck(livePods(view), view.refusesPods);
  await waitFor(isDecided, { timeoutMs: readyTimeoutSeconds * 1000, signal });
  return isReady() ? undefined : subject.explainUnready();
}
