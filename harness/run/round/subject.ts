import type { Claim } from "../../claims/claim.js";
import type { Cluster } from "../../cluster/cluster.js";
import { explainUnready, watchForTrouble } from "../../cluster/pods/unready.js";
import type { ControllerRef } from "../../model/kubernetes/objects.js";
import type { Trial } from "../../model/trial.js";
import { livePods, readyPods, wantedPods, type NamespaceView } from "../../observe/namespace.js";
import type { PodLogs } from "../../observe/pod-logs.js";
import type { TrialInput } from "../../plan/inputs.js";
import type { Recorder } from "../../record/writer.js";
import type { Target } from "../../traffic/control/probe-job.js";
import { waitFor } from "../../wait.js";
import type { Confinement } from "../../workloads/copy/egress/confine.js";
import type { Routing } from "../trial/routing.js";
import { CONTROL_RATE } from "./rounds.js";

/** A workload that the probe sends requests to: a trial's, a claim's, or a control. */
export interface SubjectSpec extends Pick<Trial, "app" | "settings" | "patches" | "readyTimeoutSeconds"> {
  key: string;
  namespace: string;
  traffic: Pick<Trial["traffic"], "streams" | "rate" | "engine" | "slowRequestSeconds">;
  trial?: Trial;
  /** For the user's own workload. */
  input?: TrialInput;
  /** Its steps deploy what they need. */
  claim?: Claim;
  recorder: Recorder;
}

export interface Subject extends SubjectSpec {
  /** What a rollout restarts. A Service that is only watched has none. */
  ref: ControllerRef | undefined;
  view: NamespaceView;
  logs: PodLogs;
  target: Target;
  /** Of a copy, unless everything is open to it. */
  confinement?: Confinement;
  /** Of the latest repeat. */
  routing?: Routing;
  /** Creates the workload. Returns why it could not, if so. */
  deploy(): Promise<string | undefined>;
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

/** Returns once every replica is ready and no other pod is left to answer, or with the reason that this will not be. */
export async function untilAtRest(
  cluster: Cluster,
  subject: Subject,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { namespace, view, settings, input, ref } = subject;
  const wanted = (): number => (ref?.kind === "DaemonSet" ? (wantedPods(view) ?? Infinity) : settings.replicas);
  const isReady = (): boolean =>
    readyPods(view).length >= wanted() && [...view.pods.values()].every((pod) => !pod.metadata?.deletionTimestamp);
  const isStuck = watchForTrouble(cluster, { isPatient: input !== undefined });
  await waitFor(() => isReady() || isStuck(livePods(view), view.refusesPods), {
    timeoutMs: subject.readyTimeoutSeconds * 1000,
    signal,
  });
  if (isReady()) return undefined;
  if (input?.watched) return "Its pods were already changing. Let that end first.";
  return explainUnready(cluster, namespace, { owner: input && ref?.name });
}
