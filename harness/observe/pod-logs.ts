import type { IncomingMessage } from "node:http";
import { createInterface } from "node:readline";
import { messageOf } from "../basics/errors.js";
import type { Cluster } from "../cluster/cluster.js";
import { runsOurImages } from "../cluster/pods/unready.js";
import { describeApiError } from "../kube/api.js";
import { openResponse } from "../kube/raw-api.js";
import { RAISE_INSTANCES } from "../model/room.js";
import { APP } from "../model/trial.js";
import type { AppEntry } from "../record/entries.js";
import type { Recorder } from "../record/writer.js";
import type { NamespaceView } from "./namespace.js";

// The kubelet says this inside the log itself, and then ends it as if it were whole.
const OUT_OF_INOTIFY = "failed to create fsnotify watcher";

/** @throws if the line is the kubelet's report that it cannot follow the log. */
export function checkLogLine(line: string): void {
  if (line.includes(OUT_OF_INOTIFY)) throw new Error(`the host is out of inotify instances. ${RAISE_INSTANCES}`);
}

/**
 * Records each pod's log once, from its first line. Only pods that are about to stop are followed: following makes the
 * kubelet query the runtime after every line, which for all pods at once is a large part of a round's CPU.
 */
export interface PodLogs {
  /** A log is deleted with its pod, so this must come before the disruption. It returns once the logs are open. */
  follow(pods: string[]): Promise<void>;
  /** Whether the pod's log is being followed and has not ended yet. */
  isOpen(pod: string): boolean;
  /** Call it before these pods' node goes off. A log that is then cut counts neither as a gap nor as whole. */
  expectLoss(pods: string[]): void;
  /** Records what the pods that were never followed have logged until now. */
  readRest(): Promise<void>;
}

/** The user's own pods log nothing for us, and may log secrets. */
export const NO_LOGS: PodLogs = {
  follow: () => Promise.resolve(),
  isOpen: () => false,
  expectLoss: () => undefined,
  readRest: () => Promise.resolve(),
};

export function createPodLogs(
  { api, podImages }: Cluster,
  namespace: string,
  view: NamespaceView,
  recorder: Recorder,
  signal: AbortSignal,
): PodLogs {
  const requested = new Set<string>();
  const open = new Set<string>();
  const lossExpected = new Set<string>();

  function onLoss(pod: string, name: string, error: unknown): void {
    const detail = `The log of pod ${name} was lost: ${describeApiError(error) ?? messageOf(error)}.`;
    if (!signal.aborted && !lossExpected.has(pod)) recorder.write("harness", { type: "gap", detail });
  }

  async function copy(pod: string, response: IncomingMessage): Promise<void> {
    const object = view.pods.get(pod);
    const isOurs = object !== undefined && runsOurImages(object, podImages);
    for await (const line of createInterface({ input: response })) {
      checkLogLine(line);
      const entry = entryOf(line, pod);
      if (isOurs || entry.type !== "output") recorder.write("app", entry);
    }
    if (!response.complete) throw new Error("its connection was cut");
  }

  async function record(pod: string, follow: boolean): Promise<void> {
    const { metadata, status } = view.pods.get(pod) ?? {};
    const hasRun = status?.containerStatuses?.some(({ name, state }) => name === APP && state?.running);
    if (!hasRun || requested.has(pod)) return;
    requested.add(pod);
    const name = metadata?.name ?? pod;
    try {
      const path = `/api/v1/namespaces/${namespace}/pods/${name}/log?container=${APP}&follow=${follow}`;
      const response = await openResponse(api, path, { signal });
      if (!follow) return await copy(pod, response);
      // A followed log is silent for as long as its pod gets no request.
      response.socket.setTimeout(0);
      open.add(pod);
      void copy(pod, response)
        .then(() => recorder.write("harness", { type: "log-ended", pod }))
        .catch((error: unknown) => onLoss(pod, name, error))
        .finally(() => open.delete(pod));
    } catch (error) {
      onLoss(pod, name, error);
    }
  }

  return {
    follow: async (pods) => void (await Promise.all(pods.map((pod) => record(pod, true)))),
    isOpen: (pod) => open.has(pod) && !lossExpected.has(pod),
    expectLoss: (pods) => pods.forEach((pod) => lossExpected.add(pod)),
    readRest: async () => void (await Promise.all([...view.pods.keys()].map((pod) => record(pod, false)))),
  };
}

function entryOf(line: string, pod: string): AppEntry {
  try {
    const entry = JSON.parse(line) as AppEntry;
    if ("line" in entry) return { ...entry, pod };
  } catch {
    // npm, a shell or a crash writes plain text.
  }
  return { type: "output", text: line, pod };
}
