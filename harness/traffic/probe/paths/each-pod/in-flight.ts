/** Keeps a request in flight at a pod when its signal comes, with no help from the app. */
import { sleep, waitFor } from "../../../../basics/wait.js";
import type { HoldKind } from "../../../../record/entries.js";
import type { Holding, UserRequest } from "../../../messages.js";
import { connectTo } from "../../connect.js";
import type { TrackedPod } from "./pod.js";
import { AFTER_CLOSE_MS, completionMsOf, HOLD_MS, slowWindowOf, windowOf } from "./timing.js";

// A server that ends each held request at once gets no more than one in this time.
const LEAST_HOLD_MS = 200;

const until = (isTrue: () => boolean): Promise<unknown> => waitFor(isTrue, { timeoutMs: Infinity, intervalMs: 25 });

/** Sends one request after another, each on a new connection, while the window is open and the pod listens. */
export async function keepInFlight(
  pod: TrackedPod,
  holding: Holding,
  kind: HoldKind,
  user: UserRequest,
): Promise<void> {
  const window = kind === "slow" ? slowWindowOf(holding, user.workMs) : windowOf(holding);
  const sinceStop = (atMs = performance.now()): number => atMs - (pod.stoppingAtMs ?? Infinity);
  const mustEnd = (): boolean => pod.stopSending.aborted || pod.hasClosedListener() || pod.holding !== holding;
  const isOver = (): boolean => mustEnd() || sinceStop() >= window.toMs;
  const isDue = (): boolean => (pod.stoppingAtMs !== undefined || pod.mayBeStopped) && sinceStop() >= window.fromMs;

  await until(() => isDue() || isOver());
  while (!isOver()) {
    const socket = await connectTo(pod.host, pod.port);
    if (typeof socket === "string") return;
    const openedAtMs = performance.now();
    const { request, end } = pod.begin("fresh", user);
    const held = pod.client.hold(socket, kind, request);
    let hasEnded = false;
    const recorded = held.outcome.then(end).then(() => (hasEnded = true));

    let completedAfterMs: number | undefined;
    if (kind !== "slow") {
      const isTime = (): boolean =>
        pod.stoppingAtMs === undefined
          ? performance.now() - openedAtMs >= HOLD_MS
          : sinceStop() >= completionMsOf(holding, sinceStop(openedAtMs));
      await until(() => hasEnded || mustEnd() || isTime());
      if (!hasEnded && pod.hasClosedListener()) await sleep(AFTER_CLOSE_MS);
      if (!hasEnded) completedAfterMs = Math.round(performance.now() - openedAtMs);
      held.complete();
    }
    await recorded;
    const isOk = (await held.outcome).kind === "ok";
    const isSerial = holding.isSerial || undefined;
    pod.record({ type: "held", id: request.id, pod: pod.pod, kind, completedAfterMs, isSerial });
    // The server answered without waiting for the body, so from now on the head is held.
    if (kind === "body" && completedAfterMs === undefined && isOk) kind = "head";
    const leftMs = openedAtMs + LEAST_HOLD_MS - performance.now();
    if (leftMs > 0 && (kind !== "slow" || !isOk)) await sleep(leftMs);
  }
}
