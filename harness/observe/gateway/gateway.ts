import { createInterface } from "node:readline";
import type { V1Pod } from "@kubernetes/client-node";
import { messageOf } from "../../basics/errors.js";
import { waitFor } from "../../basics/wait.js";
import { describeApiError, type Api } from "../../kube/api.js";
import { openResponse } from "../../kube/raw-api.js";
import { watchObjects } from "../../kube/watch/watch.js";
import { containerStatusesOf, uidOf } from "../../model/kubernetes/object-status.js";
import type { Recorder } from "../../record/writer.js";
import { checkLogLine } from "../pod-logs.js";
import { podEntry } from "../summaries.js";
import { recordingWatchHealth } from "../watch-health.js";
import { gatewayEntryOf } from "./access-log.js";

const LOG_DEADLINE_MS = 15_000;
// The tap's log is a stream of its own, and a request's line there is written first.
const TAP_LAG_MS = 250;

/** The pods of a trial's own gateway as they are now. Their states and their logs are being recorded. */
export interface GatewayView {
  /** By UID. */
  pods: Map<string, V1Pod>;
  /** Waits until the record has that many of the repeat's requests. The analysis sees it if some never come. */
  untilLogged(count: number, signal: AbortSignal): Promise<void>;
}

export async function observeGateway(
  api: Api,
  namespace: string,
  recorder: Recorder,
  signal: AbortSignal,
): Promise<GatewayView> {
  const pods = new Map<string, V1Pod>();
  const followed = new Set<string>();
  const logged = new Map<number, number>();
  let lastLineMs = 0;

  async function follow(pod: V1Pod, container: string): Promise<void> {
    const path = `/api/v1/namespaces/${namespace}/pods/${pod.metadata?.name}/log?container=${container}&follow=true`;
    const response = await openResponse(api, path, { signal });
    // The log is silent between repeats.
    response.socket.setTimeout(0);
    for await (const line of createInterface({ input: response })) {
      checkLogLine(line);
      const entry = gatewayEntryOf(line, uidOf(pod));
      if (!entry) continue;
      recorder.write("gateway", entry);
      lastLineMs = performance.now();
      if (entry.type === "request") logged.set(entry.repeat, (logged.get(entry.repeat) ?? 0) + 1);
    }
    if (!response.complete) throw new Error("its connection was cut");
  }

  function onLoss(error: unknown): void {
    const detail = `The log of the gateway was lost: ${describeApiError(error) ?? messageOf(error)}.`;
    if (!signal.aborted && !recorder.isFinished) recorder.write("harness", { type: "gap", detail });
  }

  function onChange(pod: V1Pod, gone: boolean): void {
    recorder.write("gateway", podEntry(pod, gone));
    if (gone) return void pods.delete(uidOf(pod));
    pods.set(uidOf(pod), pod);
    for (const { name, state, containerID = "" } of containerStatusesOf(pod)) {
      if (!state?.running || followed.has(containerID)) continue;
      followed.add(containerID);
      follow(pod, name).catch(onLoss);
    }
  }

  const watcher = { onChange, isUrgent: () => false, ...recordingWatchHealth(recorder, "the gateway's pods") };
  await watchObjects(api, `/api/v1/namespaces/${namespace}/pods`, watcher, signal);
  return {
    pods,
    async untilLogged(count, until) {
      const isComplete = (): boolean =>
        (logged.get(recorder.repeat) ?? 0) >= count && performance.now() - lastLineMs > TAP_LAG_MS;
      await waitFor(isComplete, { timeoutMs: LOG_DEADLINE_MS, signal: until });
    },
  };
}
