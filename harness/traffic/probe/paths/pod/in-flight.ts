/** Keeps a request in flight at a pod when its signal comes, with no help from the app. */
import type { HoldKind } from "../../../../record/entries.js";
import { hostAndPort } from "../../../../text/address.js";
import { sleep, waitFor } from "../../../../wait.js";
import type { Holding, UserRequest } from "../../../messages.js";
import type { Followed, Sender } from "./flow.js";
import { AFTER_CLOSE_MS, completionMsOf, HOLD_MS, slowWindowOf, windowOf, type HoldWindow } from "./timing.js";
import { connectTo, hold } from "./wire.js";

const CHECK_EVERY_MS = 25;
// Between holds that the server ends at once.
const LEAST_HOLD_MS = 200;

const until = (isTrue: () => boolean): Promise<unknown> =>
  waitFor(isTrue, { timeoutMs: Infinity, intervalMs: CHECK_EVERY_MS });

/** One request after another, each on a new connection, for as long as the window is open and the pod listens. */
export async function keepInFlight(
  pod: Followed,
  sender: Sender,
  plan: { holding: Holding; kind: HoldKind; request: UserRequest },
): Promise<void> {
  const { holding, request } = plan;
  let { kind } = plan;
  const window: HoldWindow = kind === "slow" ? slowWindowOf(holding, request.workMs) : windowOf(holding);
  const sinceStop = (atMs = performance.now()): number => atMs - (pod.stoppingAtMs ?? Infinity);
  const isOver = (): boolean => pod.isOver() || pod.hasClosed() || sinceStop() >= window.toMs;
  const isDue = (): boolean => (pod.stoppingAtMs !== undefined || pod.isDoomed) && sinceStop() >= window.fromMs;

  await until(() => isDue() || isOver());
  while (!isOver()) {
    const socket = await connectTo(hostAndPort(pod.host, pod.port));
    if (!socket) return;
    const openedAtMs = performance.now();
    const { id, work, end } = sender.begin(pod, "fresh", request);
    const held = hold(socket, kind, { id, ...work });
    let hasEnded = false;
    const answer = held.answer.then(end).then(() => (hasEnded = true));

    let completedAfterMs: number | undefined;
    if (kind !== "slow") {
      const isTime = (): boolean =>
        pod.stoppingAtMs === undefined
          ? performance.now() - openedAtMs >= HOLD_MS
          : sinceStop() >= completionMsOf(holding, sinceStop(openedAtMs));
      await until(() => hasEnded || pod.isOver() || pod.hasClosed() || isTime());
      if (!hasEnded && pod.hasClosed()) await sleep(AFTER_CLOSE_MS);
      if (!hasEnded) completedAfterMs = Math.round(performance.now() - openedAtMs);
      held.complete();
    }
    await answer;
    const { error } = await held.answer;
    sender.record({
      type: "held",
      id,
      pod: pod.pod,
      kind,
      completedAfterMs,
      ...(holding.isSerial && { isSerial: true }),
    });
    // It does not wait for a body after all.
    if (kind === "body" && completedAfterMs === undefined && error === undefined) kind = "head";
    const leftMs = openedAtMs + LEAST_HOLD_MS - performance.now();
    if (leftMs > 0 && (kind !== "slow" || error)) await sleep(leftMs);
  }
}
