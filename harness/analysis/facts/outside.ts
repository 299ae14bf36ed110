/** The user's pods say nothing of themselves, so what a sample app would log is worked out from outside them. */
import { sleepSecondsOf } from "../../model/hook-time.js";
import { isKill } from "../../model/kubernetes/exit.js";
import type { Settings, Trial } from "../../model/trial.js";
import type { Request } from "../../record/requests.js";
import { groupBy } from "../../tally.js";
import { CLOCK_STEP_MS, EVENT_DELAY_MS } from "../causes/routes.js";
import type { Digest } from "../digest/digest.js";
import { between } from "../sorted.js";
import { addressBookOf } from "./addresses.js";
import { drainFinderOf } from "./drain.js";
import { exitTimesOf } from "./exit-times.js";
import { hookFinderOf } from "./hook-run.js";
import type { RoundFacts } from "./round.js";
import type { Termination } from "./terminations.js";
import { markCutAnswers } from "./unframed.js";

// One that cannot start fails sooner.
const HOOK_RAN_MS = 1000;

/** Names the pod of each successful request, where the `ingress` path picked it or conntrack saw its connection made. */
export function attribute(digest: Digest, round: RoundFacts): void {
  const podAt = addressBookOf(digest, round);
  const byPort = groupBy(digest.connections, ({ port }) => port);
  function podOf({ target, port, previous, startMs }: Request): string | undefined {
    if (target) return podAt(target, startMs);
    if (port === undefined) return undefined;
    const [made] = between(byPort.get(port) ?? [], startMs - CLOCK_STEP_MS, startMs + EVENT_DELAY_MS);
    return made ? podAt(made.address, startMs) : previous?.port === port ? previous.pod : undefined;
  }
  for (const request of digest.requests) {
    if (request.error !== undefined) continue;
    request.answeredByPod = true;
    request.pod ??= podOf(request);
  }
}

/** When the kubelet was due to signal it: at once, or after a hook whose end is known. */
function signalDueAtMs(stop: Termination, settings: Settings, digest: Digest): number | undefined {
  if (stop.step === "power-cut") return undefined;
  if (stop.hook === undefined || stop.hookFailedAtMs !== undefined) return stop.graceFromMs;
  const seconds = sleepSecondsOf(settings);
  if (seconds !== undefined) return stop.graceFromMs + seconds * 1000;
  return stop.hook === "exec" ? hookFinderOf(digest)(stop)?.endMs : undefined;
}

/** A hook that tells the server to stop and then waits is killed when the server has done so, which the kubelet calls a failure. */
function outlivedServer(stop: Termination, closedAtMs: number | undefined, digest: Digest): boolean | "perhaps" {
  const { hook, exits, hookFailedAtMs, killingAtMs = Infinity } = stop;
  if (hook !== "exec" || hookFailedAtMs === undefined || !exits?.every(({ code }) => code === 0)) return false;
  const { code } = hookFinderOf(digest)(stop) ?? {};
  if (code !== undefined) return isKill({ code });
  // With no word from the runtime, both events trail alike. SIGTERM comes after a hook, so a server that closed during it was told by it.
  const ranMs = hookFailedAtMs - killingAtMs;
  if (ranMs < HOOK_RAN_MS || (exitTimesOf(stop)[0]?.fromMs ?? Infinity) > hookFailedAtMs) return false;
  return (closedAtMs ?? Infinity) - stop.fromMs + HOOK_RAN_MS <= ranMs || "perhaps";
}

function withListener(seen: Termination, { settings }: Trial, digest: Digest): Termination {
  const checks = digest.probe.filter((entry) => entry.type === "listener").filter(({ pod }) => pod === seen.pod);
  const closings = checks.flatMap(({ closedAtMs }) => closedAtMs ?? []);
  const openings = checks.flatMap(({ openAtMs }) => openAtMs ?? []);
  const closedAtMs = closings.length > 0 ? Math.min(...closings) : undefined;
  const hookOutlivedIt = outlivedServer(seen, closedAtMs, digest);
  const stop = hookOutlivedIt ? { ...seen, hookFailedAtMs: undefined } : seen;
  const dueAtMs = signalDueAtMs(stop, settings, digest);
  return {
    ...stop,
    closedAtMs,
    outside: {
      hookOutlivedIt,
      signalDueAtMs: dueAtMs,
      listenedUntilMs: openings.length > 0 ? Math.max(...openings) : undefined,
    },
  };
}

/** Also settles which of the digest's requests count, and which were cut. `doubts` are about answers that may have been. */
export function seenFromOutside(
  seen: Termination[],
  trial: Trial,
  digest: Digest,
): { terminations: Termination[]; doubts: string[] } {
  const stops = seen.map((stop) => withListener(stop, trial, digest));
  const doubts = markCutAnswers(digest, stops, trial.traffic.streams);
  const drainOf = drainFinderOf(digest, trial.settings);
  const terminations = stops.map((stop) => {
    const drain = drainOf(stop);
    for (const request of drain.counted) request.phase = "disruption";
    // A server that closed sooner was told to by its hook.
    const toldAtMs = Math.min(stop.outside?.signalDueAtMs ?? Infinity, stop.closedAtMs ?? Infinity);
    const inFlight = [...stop.requests, ...drain.counted].filter(
      (it) => it.startMs <= toldAtMs && it.endMs >= toldAtMs,
    );
    return { ...stop, drain, inFlight };
  });
  return { terminations, doubts };
}
