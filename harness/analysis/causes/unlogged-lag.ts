import { hasGatewayLog, usesGateway } from "../../model/streams.js";
import type { Trial } from "../../model/trial.js";
import type { Failure } from "./find-cause.js";

/**
 * The user's controller does not say which pod refused a request. It was a pod that had stopped by then, so the time
 * since the latest of `stopsAtMs` is the least that the controller's lag can be. Returns that for each such request.
 */
export function unloggedLagsMs(failures: Failure[], { traffic }: Trial, stopsAtMs: number[]): number[] {
  return failures.flatMap(({ cause, request: { stream, startMs } }) => {
    const isUnlogged = usesGateway(traffic.streams[stream]) && !hasGatewayLog(traffic.streams[stream]);
    const before = isUnlogged && cause === "routed-after-close" ? stopsAtMs.filter((atMs) => atMs <= startMs) : [];
    return before.length > 0 ? startMs - Math.max(...before) : [];
  });
}
