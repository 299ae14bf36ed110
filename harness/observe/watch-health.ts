import type { HealthListener } from "../kube/watch/health.js";
import type { Recorder } from "../record/writer.js";

/** Records when the watch of a resource, such as `pods`, was interrupted. After the trial, that no longer matters. */
export function recordingWatchHealth(recorder: Recorder, watch: string): HealthListener {
  return {
    onInterrupted: (sinceMs, cause) =>
      recorder.isFinished || recorder.write("harness", { type: "blind", watch, sinceMs, cause }),
    onRecovered: (missed) => recorder.isFinished || recorder.write("harness", { type: "sighted", watch, missed }),
    onGap: (detail) => recorder.isFinished || recorder.write("harness", { type: "gap", detail }),
  };
}
