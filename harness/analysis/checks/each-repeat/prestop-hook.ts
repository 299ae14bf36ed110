import { sleepSecondsOf } from "../../../model/hook-time.js";
import { isKill } from "../../../model/kubernetes/exit.js";
import { settingsUnder } from "../../../model/versions.js";
import type { PodHook } from "../../../record/entries.js";
import { RUN_AGAIN } from "../../digest/digest.js";
import { EVENT_LIMIT, mayHaveDroppedEvents } from "../../facts/event-limit.js";
import { execsOf, hooksOnRecord, type ExecRun } from "../../facts/hook-run.js";
import { isOver, type Termination } from "../../facts/termination.js";
import { DELETION_NEWS_MS, TOLERANCE_MS } from "../../facts/tolerances.js";
import { aboutPods, unknownIf, type RepeatChecker } from "../checker.js";

// A kubelet probe is an exec too, and by default it times out after this long.
const LONGEST_PROBE_MS = 1000;

type Hook = Partial<PodHook>;

/** Only the kubelet's events report every failed hook, so a pass needs evidence that no such event was lost. */
export const preStopHook: RepeatChecker = ({ terminations: stops }, { trial, digest, round }) => {
  const { patches } = trial;

  function hooksOf(stop: Termination): Hook[] {
    const { pod, hook = Object.keys(settingsUnder(trial, stop.step).preStop ?? {})[0] } = stop;
    const listed = hooksOnRecord(digest, pod);
    const isListed = listed.some(({ isSidecar }) => !isSidecar);
    return isListed || (hook === undefined && patches.length === 0) ? listed : [...listed, { kind: hook }];
  }

  /** The processes that can have been that hook. */
  const runsOf = (stop: Termination, { container }: Hook): ExecRun[] =>
    execsOf(digest, stop).filter(
      (run) =>
        (container === undefined ? !run.isInSidecar : run.container === container) &&
        Math.abs(run.startMs - stop.graceFromMs) <= DELETION_NEWS_MS,
    );

  function hasWorked(stop: Termination, hook: Hook): boolean {
    if (hook.kind === "sleep") return true;
    const ranWell = ({ startMs, endMs = startMs, code }: ExecRun): boolean =>
      !code && endMs - startMs > LONGEST_PROBE_MS;
    if (hook.kind === "exec" && runsOf(stop, hook).some(ranWell)) return true;
    // A patch may have replaced the hook.
    const sleepSeconds =
      patches.length > 0 || hook.isSidecar ? undefined : sleepSecondsOf(settingsUnder(trial, stop.step));
    return (stop.signalAtMs ?? -Infinity) - stop.graceFromMs >= (sleepSeconds ?? Infinity) * 1000 - TOLERANCE_MS;
  }

  const unproven = (stop: Termination): Hook[] => hooksOf(stop).filter((hook) => !hasWorked(stop, hook));

  /** Whether more hooks can have failed than those that the runtime saw end with their container. */
  function mayHideFailure(stop: Termination): boolean {
    const wasKilled = ({ startMs, endMs = startMs, code }: ExecRun): boolean =>
      code !== undefined && isKill({ code }) && endMs - startMs > LONGEST_PROBE_MS;
    const hooks = stop.outside?.hookOutlivedIt === true ? unproven(stop) : [];
    return (
      hooks.length > 1 && !hooks.every((hook) => hook.container !== undefined && runsOf(stop, hook).some(wasKilled))
    );
  }

  function endedBadly(stop: Termination, hook: Hook): boolean {
    const runs = hook.kind === "exec" ? runsOf(stop, hook) : [];
    return runs.length > 0 && runs.every(({ code }) => code && !isKill({ code }));
  }

  function mayHaveLostEvent(stop: Termination): boolean {
    const hooks = unproven(stop);
    // Events after the signal cannot crowd out a failure of the server's own hook, which has ended by then.
    const toMs = hooks.some(({ isSidecar }) => isSidecar)
      ? stop.toMs
      : (stop.signalAtMs ?? stop.outside?.signalDueAtMs);
    const span = { fromMs: stop.graceFromMs, toMs: (toMs ?? stop.toMs) + TOLERANCE_MS };
    return hooks.length > 0 && mayHaveDroppedEvents(digest, round, stop.pod, span);
  }

  const over = stops.filter((stop) => isOver(stop) && stop.hookFailedAtMs === undefined);
  const withEvents = over.filter(({ hasEvents }) => hasEvents);
  return unknownIf(
    aboutPods(
      over.filter((stop) => !stop.hasEvents && hooksOf(stop).length > 0),
      `went with no event from the kubelet, so a failed hook cannot be ruled out. ${RUN_AGAIN}`,
    ),
    aboutPods(
      withEvents.filter((stop) => hooksOf(stop).some((hook) => endedBadly(stop, hook))),
      "had a preStop hook that seems to have failed: the runtime saw it exit with an error, though no FailedPreStopHook event came. Run it in the container to see why.",
    ),
    aboutPods(
      withEvents.filter(mayHaveLostEvent),
      `had used up the kubelet's limit of ${EVENT_LIMIT} events, so a FailedPreStopHook may have been dropped. ` +
        "Have its probes fail less often, as with initialDelaySeconds, or wait with a hook that cannot fail: preStop: { sleep: { seconds: 5 } }",
    ),
    aboutPods(
      withEvents.filter(mayHideFailure),
      "had a FailedPreStopHook that the server's exit would explain, but it may be of another container's hook. drainlab's own cluster can tell which.",
    ),
  );
};
