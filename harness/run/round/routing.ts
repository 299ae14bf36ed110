import { sleep } from "../../basics/wait.js";
import type { Trial } from "../../model/trial.js";
import type { Route } from "../../observe/summaries.js";
import { hostAndPort } from "../../text/address.js";
import type { Probes } from "../../traffic/control/probes.js";
import { addressesInUse, delaysOf, NO_LAG, type ReadySet } from "../../traffic/lag.js";
import type { PodAddress, UserPods } from "../../traffic/messages.js";
import type { Workload } from "../../workloads/workload.js";

/** Sends the endpoint changes of one repeat to the probes, delayed by the trial's lag. */
export interface Routing {
  /** Resolves when the probes have the first addresses. */
  begun: Promise<unknown>;
  /** Resolves when the probes have followed every change so far. Stopping sooner would hide what the lag costs. */
  untilCaughtUp(): Promise<void>;
  /** Announces pods that are about to stop although their endpoints will not show it. */
  expectStop(uids: string[]): Promise<unknown>;
  end(): void;
}

export function beginRouting(
  { probes, signal }: { probes: Probes; signal: AbortSignal },
  { key, view, isUsers, trial }: Workload & { key: string; trial?: Trial },
): Routing {
  const lag = trial?.traffic.lag ?? NO_LAG;
  const { dropMs, takeUpMs } = delaysOf(lag);
  const history: ReadySet[] = [];
  const timers: NodeJS.Timeout[] = [];
  const now = (): number => Math.round(performance.now());
  // A timer can fire a millisecond early.
  let reachedMs = 0;

  const expected = new Map<string, PodAddress>();
  const addressesOf = (test: (route: Route) => boolean): PodAddress[] =>
    view.routes.filter(test).flatMap(({ pod, address: host, port }) => (isUsers && pod ? { pod, host, port } : []));
  const userPods = (): UserPods => ({
    serving: addressesOf(({ pod = "", ready, terminating }) => ready && !terminating && !expected.has(pod)),
    stopping: [...expected.values(), ...addressesOf(({ terminating }) => terminating)],
  });

  function sendRoutes(atMs: number): Promise<unknown> {
    reachedMs = Math.max(reachedMs, atMs);
    return probes.callAll("route", key, addressesInUse(history, lag, reachedMs), userPods());
  }
  // A call fails only when the probe is lost, which ends the whole round.
  const sendInBackground = (atMs: number): void => void sendRoutes(atMs).catch(() => undefined);

  function noteChange(atMs: number): boolean {
    const addresses = view.routes.filter(({ ready }) => ready).map(({ address, port }) => hostAndPort(address, port));
    if (addresses.join() === history.at(-1)?.addresses.join()) return false;
    history.push({ atMs, addresses });
    return true;
  }

  view.onEndpoints = () => {
    const atMs = now();
    for (const delayMs of noteChange(atMs) ? new Set([dropMs, takeUpMs]) : []) {
      if (delayMs > 0) timers.push(setTimeout(sendInBackground, delayMs, atMs + delayMs).unref());
    }
    sendInBackground(atMs);
  };
  noteChange(-Infinity);
  return {
    begun: sendRoutes(now()),
    untilCaughtUp: () => sleep(Math.max(0, (history.at(-1)?.atMs ?? 0) + takeUpMs - now()), signal),
    expectStop(uids) {
      for (const it of addressesOf(({ pod = "" }) => uids.includes(pod))) expected.set(it.pod, it);
      return sendRoutes(now());
    },
    end() {
      view.onEndpoints = () => undefined;
      timers.forEach(clearTimeout);
    },
  };
}
