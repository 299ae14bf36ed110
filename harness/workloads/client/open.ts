/** Runs the client of a trial, as a Job for each repeat, and records what it prints. */
import { createInterface } from "node:readline";
import type { V1Job, V1Pod, V1PodSpec } from "@kubernetes/client-node";
import { messageOf } from "../../basics/errors.js";
import { waitFor } from "../../basics/wait.js";
import { avoidNode } from "../../cluster/pods/affinity.js";
import { createStuckCheck, explainUnready } from "../../cluster/pods/unready.js";
import { describeApiError, ignoreMissing } from "../../kube/api-errors.js";
import { openResponse, requestJson } from "../../kube/raw-api.js";
import { isOurStream } from "../../model/streams.js";
import { clientEntryOf } from "../../observe/client-lines.js";
import { checkLogLine } from "../../observe/pod-logs.js";
import { DEFAULTS } from "../../scenario/defaults.js";
import { NO_MESH } from "../../traffic/control/probe-job.js";
import type { WorkloadContext, WorkloadSpec } from "../workload.js";

/** What the kubelet may take beyond the client's own time. */
const ENDING_SECONDS = 30;
const MOST_LINES = 1_000_000;
const MOST_BAD_LINES = 100;

export interface Client {
  /** Starts it for the recorder's repeat, and returns when its log is followed or it has failed. */
  start(signal: AbortSignal): Promise<void>;
  /** Returns when it next reports a success, or when waiting for one is no use. */
  untilSuccess(signal: AbortSignal): Promise<void>;
  /** Sends it SIGTERM, and returns when its log has ended. */
  stop(signal: AbortSignal): Promise<void>;
  /** It broke its contract, so another repeat would show no more. */
  hasFailed: boolean;
  /** The most that it adds to a repeat. */
  longestSeconds: number;
}

export function openClient(pod: V1PodSpec, spec: WorkloadSpec, { cluster, observing }: WorkloadContext): Client {
  const { namespace, recorder, victim, readyTimeoutSeconds, traffic } = spec;
  const { clientTimeoutSeconds: graceSeconds = DEFAULTS.clientTimeoutSeconds, allowRestarts = false } = traffic;
  const { api } = cluster;
  const nameOf = (): string => `drainlab-client-${recorder.repeat}`;
  const jobs = `/apis/batch/v1/namespaces/${namespace}/jobs`;
  let state: "running" | "stopping" | "ended" = "ended";
  let successes = 0;

  function jobOf(): V1Job {
    // The client is then not PID 1, so SIGTERM ends it even if it has no handler.
    const own = {
      ...pod,
      restartPolicy: "Never",
      shareProcessNamespace: true,
      terminationGracePeriodSeconds: graceSeconds,
    };
    if (victim !== undefined) avoidNode(victim, own);
    const template = { metadata: { annotations: NO_MESH }, spec: own };
    return { apiVersion: "batch/v1", kind: "Job", metadata: { name: nameOf() }, spec: { backoffLimit: 0, template } };
  }

  const listPods = async (): Promise<V1Pod[]> =>
    (await api.core.listNamespacedPod({ namespace, labelSelector: `job-name=${nameOf()}` })).items;

  async function end(detail?: string): Promise<void> {
    const isEarly = state === "running";
    client.hasFailed ||= isEarly;
    const why = isEarly ? (detail ?? (await explainExit())) : undefined;
    recorder.write("client", { type: "ended", isEarly, detail: why });
    state = "ended";
  }

  async function explainExit(): Promise<string> {
    const exitOf = async (): Promise<{ exitCode: number } | undefined> =>
      (await listPods())[0]?.status?.containerStatuses?.[0]?.state?.terminated;
    const exit = await waitFor(exitOf, { timeoutMs: 10_000, intervalMs: 500, signal: observing });
    return exit?.exitCode === 0 ? "It exited with 0." : explainUnready(cluster, namespace, { owner: nameOf() });
  }

  async function follow({ metadata, spec }: V1Pod): Promise<void> {
    const query = `container=${spec?.containers[0]?.name}&follow=true&timestamps=true`;
    const response = await openResponse(api, `/api/v1/namespaces/${namespace}/pods/${metadata?.name}/log?${query}`, {
      signal: observing,
    });
    response.socket.setTimeout(0);
    let [lines, badLines] = [0, 0];
    for await (const line of createInterface({ input: response, crlfDelay: Infinity })) {
      checkLogLine(line);
      if (++lines > MOST_LINES)
        throw new Error("it has more than the limit of a million lines; have the client try less often");
      const entry = clientEntryOf(line, lines);
      if (!entry || (entry.type === "bad-line" && ++badLines > MOST_BAD_LINES)) continue;
      recorder.write("client", entry);
      if (entry.type === "bad-line") client.hasFailed = true;
      if ((entry.type === "attempt" && !entry.error) || (entry.type === "job" && entry.event === "finished"))
        successes++;
    }
    if (!response.complete) throw new Error("its connection was cut");
    await end();
  }

  function onLoss(error: unknown): void {
    const detail = `The log of the client was lost: ${describeApiError(error) ?? messageOf(error)}.`;
    if (!observing.aborted) recorder.write("harness", { type: "gap", detail });
    [state, client.hasFailed] = ["ended", true];
  }

  const client: Client = {
    hasFailed: false,
    longestSeconds: 3 * readyTimeoutSeconds + graceSeconds + ENDING_SECONDS,

    async start(signal) {
      const stream = traffic.streams.findIndex((it) => !isOurStream(it));
      recorder.write("client", { type: "launched", stream, allowsRestarts: allowRestarts });
      state = "running";
      await requestJson(api, jobs, { method: "POST", body: JSON.stringify(jobOf()), signal });
      const isStuck = createStuckCheck(cluster, { isPatient: false });
      let started: V1Pod | undefined;
      async function isDecided(): Promise<boolean> {
        const pods = await listPods();
        started = pods.find(({ status }) => {
          const { running, terminated } = status?.containerStatuses?.[0]?.state ?? {};
          return running ?? (terminated && terminated.reason !== "StartError");
        });
        return (
          started !== undefined ||
          pods.some(({ status }) => status?.phase === "Failed") ||
          isStuck(pods, pods.length === 0)
        );
      }
      await waitFor(isDecided, { timeoutMs: readyTimeoutSeconds * 1000, intervalMs: 500, signal });
      if (started) follow(started).catch(onLoss);
      else await end(await explainUnready(cluster, namespace, { owner: nameOf() }));
    },

    async untilSuccess(signal) {
      const before = successes;
      const isDecided = (): boolean => successes > before || state === "ended" || client.hasFailed;
      if (!(await waitFor(isDecided, { timeoutMs: readyTimeoutSeconds * 1000, signal }))) client.hasFailed = true;
    },

    async stop(signal) {
      recorder.write("client", { type: "stopping" });
      if (state === "running") state = "stopping";
      await api.batch
        .deleteNamespacedJob({ namespace, name: nameOf(), propagationPolicy: "Background" })
        .catch(ignoreMissing);
      const hasEnded = await waitFor(() => state === "ended", {
        timeoutMs: (graceSeconds + ENDING_SECONDS) * 1000,
        signal,
      });
      client.hasFailed ||= !hasEnded;
    },
  };
  return client;
}
