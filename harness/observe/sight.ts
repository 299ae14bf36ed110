import type { SightListener } from "../kube/watch/health.js";
import type { Recorder } from "../record/writer.js";

/** Records when the watch of a resource, such as `pods`, was interrupted. After the trial, that no longer matters. */
export function recordingSight(recorder: Recorder, watch: string): SightListener {
  return {
    onBlind: (sinceMs, cause) =>
      recorder.isFinished || recorder.write("harness", { type: "blind", watch, sinceMs, cause }),
    onSight: (missed) => recorder.isFinished || recorder.write("harness", { type: "sighted", watch, missed }),
    onGap: (detail) => recorder.isFinished || recorder.write("harness", { type: "gap", detail }),
  };
}
