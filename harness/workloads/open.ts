import { openCopy } from "./copy/open.js";
import { openLive } from "./live/open.js";
import { openSample } from "./sample/open.js";
import type { Workload, WorkloadContext, WorkloadSpec } from "./workload.js";

/** Begins to record the workload, and gives it the Service that the probe needs. It starts none of its pods. */
export function openWorkload(spec: WorkloadSpec, context: WorkloadContext): Promise<Workload> {
  switch (spec.input?.kind) {
    case undefined:
      return openSample(spec, context);
    case "copy":
      return openCopy(spec.input, spec, context);
    case "live":
      return openLive(spec.input, spec, context);
  }
}
