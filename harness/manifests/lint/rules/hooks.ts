import { within, type Place } from "../../../model/place.js";
import type { Workload } from "../../read/inventory.js";
import { isKnative } from "../../read/kinds.js";
import type { Container } from "../../read/shapes.js";
import { leastSecondsOf } from "../shell.js";
import { meansToHave } from "../stray-fields.js";
import { containersOf, eachServing, eachWorkload, takesTraffic, type Rule } from "./rule.js";

const DEFAULT_GRACE_SECONDS = 30;
const LEAST_DRAIN_SECONDS = 3;
const ADVISED_HOOK_SECONDS = 5;

const graceOf = ({ pod }: Workload): number => pod.spec.terminationGracePeriodSeconds ?? DEFAULT_GRACE_SECONDS;

const hasHook = ({ lifecycle }: Container): boolean => Object.keys(lifecycle?.preStop ?? {}).length > 0;

/** Hooks run side by side, so it is the longest that counts. `seconds` is 0 where its time is not known. */
function longestHook(workload: Workload): { name: string; seconds: number; place: Place } | undefined {
  const hooks = containersOf(workload)
    .filter(({ container }) => hasHook(container))
    .map(({ container: { name, lifecycle }, place }) => ({
      name: `The preStop hook of ${name ?? "its container"}`,
      seconds: lifecycle?.preStop?.sleep?.seconds ?? leastSecondsOf(lifecycle?.preStop?.exec?.command ?? []) ?? 0,
      place: within(place, "lifecycle", "preStop"),
    }));
  return hooks.sort((a, b) => b.seconds - a.seconds)[0];
}

/** The grace period's line, or the hook's where that is left out. */
function placeOf({ pod, podPlace }: Workload, otherwise: Place): Place {
  const isSet = typeof pod.spec.terminationGracePeriodSeconds === "number";
  return isSet ? within(podPlace, "spec", "terminationGracePeriodSeconds") : otherwise;
}

const graceFor = (hookSeconds: number): string =>
  `terminationGracePeriodSeconds: ${Math.ceil(hookSeconds) + DEFAULT_GRACE_SECONDS}`;

export const hookExceedsGrace: Rule = {
  severity: "error",
  reason:
    "The hook's time is spent from the grace period. Once that has run out, the server has 2 s from SIGTERM to SIGKILL.",
  check: eachWorkload((workload) => {
    const [hook, grace] = [longestHook(workload), graceOf(workload)];
    if (!hook || hook.seconds < grace || isKnative(workload)) return [];
    const message =
      hook.seconds > 0
        ? `${hook.name} takes ${hook.seconds} s, of a grace period of ${grace} s.`
        : `${hook.name} has a grace period of 0 s.`;
    return [{ place: placeOf(workload, hook.place), message, fix: graceFor(hook.seconds) }];
  }),
};

export const graceTooShort: Rule = {
  severity: "warning",
  reason: `With under ${LEAST_DRAIN_SECONDS} s from SIGTERM to SIGKILL, any slow request is cut off.`,
  check: eachWorkload((workload, inventory) => {
    const [hook, grace] = [longestHook(workload), graceOf(workload)];
    const left = grace - (hook?.seconds ?? 0);
    if (isKnative(workload)) return [];
    // A hook that leaves nothing has a rule of its own.
    if (left >= LEAST_DRAIN_SECONDS || (hook ? left <= 0 : !takesTraffic(workload, inventory))) return [];
    const message = hook?.seconds
      ? `${hook.name} takes ${hook.seconds} s, of a grace period of ${grace} s.`
      : `The grace period is ${grace} s.`;
    return [{ place: placeOf(workload, hook?.place ?? workload.place), message, fix: graceFor(hook?.seconds ?? 0) }];
  }),
};

export const noPrestop: Rule = {
  severity: "warning",
  reason:
    "New connections still come for a moment after SIGTERM. Unless the app itself goes on listening, they are refused.",
  check: eachServing((workload) => {
    if (longestHook(workload) || meansToHave(workload, "lifecycle", "preStop")) return [];
    // The server keeps the time that it had after SIGTERM, unless that was too short already.
    const had = graceOf(workload);
    const needed = (had < LEAST_DRAIN_SECONDS ? DEFAULT_GRACE_SECONDS : had) + ADVISED_HOOK_SECONDS;
    const grace = had < DEFAULT_GRACE_SECONDS ? `, and terminationGracePeriodSeconds: ${needed}` : "";
    const fix = `lifecycle: { preStop: { sleep: { seconds: ${ADVISED_HOOK_SECONDS} } } }${grace}`;
    return [
      { place: within(workload.podPlace, "spec", "containers"), message: "No container has a preStop hook.", fix },
    ];
  }),
};
