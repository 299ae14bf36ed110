import { createInterface } from "node:readline";
import { describeApiError, type Api } from "../cluster/api.js";
import { openResponse } from "../cluster/raw-api.js";
import { messageOf } from "../errors.js";
import type { AppEntry } from "../record/entries.js";
import type { Recorder } from "../record/writer.js";
import { APP } from "../workload/sample-app.js";

// The kubelet says this inside the log itself, and then ends it as if it were whole.
const OUT_OF_INOTIFY = "failed to create fsnotify watcher";

/** Records a pod's log until its container ends. A log goes with its pod, so this starts as soon as the container does. */
export async function recordPodLog(
  api: Api,
  pod: { namespace: string; name: string; uid: string },
  recorder: Recorder,
  signal: AbortSignal,
): Promise<void> {
  try {
    const path = `/api/v1/namespaces/${pod.namespace}/pods/${pod.name}/log?container=${APP}&follow=true`;
    const response = await openResponse(api, path, { signal });
    for await (const line of createInterface({ input: response })) {
      if (line.includes(OUT_OF_INOTIFY)) throw new Error("the host is out of inotify instances: see `drainlab doctor`");
      recorder.write("app", entryOf(line, pod.uid));
    }
    if (!response.complete) throw new Error("its connection was cut");
    recorder.write("harness", { type: "log-ended", pod: pod.uid });
  } catch (error) {
    if (signal.aborted) return;
    const detail = `The log of pod ${pod.name} was lost: ${describeApiError(error) ?? messageOf(error)}.`;
    recorder.write("harness", { type: "gap", detail });
  }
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
