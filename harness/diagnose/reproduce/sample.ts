/** Sets up the sample server to stop, or to start, as the incident's pods did. */
import { LIMITS } from "../../input/limits.js";
import type { Cause } from "../../model/result.js";
import { findingOf, REGISTER_MARGIN_SECONDS } from "../answer/fixes.js";
import { registerSecondsOf } from "../answer/measures.js";
import { inContainer, lagOf, NODE_LOSS, clamped, type Plan, type Target } from "./plan.js";

/** Each stream sends the sample this many slow requests a second, whatever its rate. */
const SLOW_PER_SECOND = 0.7;
const RATE = { min: 2, usual: 10, max: 50 };
const SLOW_SECONDS = { min: 4, max: LIMITS.slowRequestSeconds };
/** A longer wait would show nothing more. */
const WAIT_SECONDS = { min: 2, max: 60 };
/** The main cause is to lose this many times as many requests as the other, and at least the second number at each stop. */
const [LEAD, LEAST_LOST] = [3, 3];
const REPLICAS = 2;

/** A server that exits loses both the requests in flight and those that still come. This keeps the main cause ahead. */
function trafficFor(
  { cause, routeLagSeconds, slowSeconds }: Target,
  closeSeconds: number,
  exitSeconds: number | undefined,
): { rate: number; slowRequest?: string } {
  const closedSeconds = Math.max(0, routeLagSeconds - closeSeconds);
  const unroutedSeconds = Math.max(0, (exitSeconds ?? 0) - routeLagSeconds);
  if (cause === "routed-after-close" || cause === "error-while-stopping") {
    const cutCount = exitSeconds === undefined ? 0 : SLOW_PER_SECOND * SLOW_SECONDS.min;
    return {
      rate: clamped(Math.ceil(Math.max(LEAD * cutCount, LEAST_LOST * (REPLICAS + 1)) / closedSeconds), {
        min: RATE.usual,
        max: RATE.max,
      }),
    };
  }
  const inFlight = Math.max(LEAST_LOST * REPLICAS, LEAD * RATE.min * closedSeconds) / SLOW_PER_SECOND;
  return {
    rate: RATE.min,
    slowRequest: `${clamped(Math.ceil(Math.max(slowSeconds, unroutedSeconds + inFlight)), SLOW_SECONDS)}s`,
  };
}

function ofStop(target: Target): Plan {
  const { cause, countOf, routeLagSeconds, service, cutSeconds } = target;
  const closesOnly = cause !== "cut-in-flight" && countOf("routed-after-close") > 0;
  const isKilled = cause === "killed";
  const exits =
    cause === "cut-in-flight" ||
    (cause === "routed-after-close" && countOf("cut-in-flight") >= Math.max(1, countOf("killed")));
  const seenSeconds = Math.floor(
    (cause === "cut-in-flight" ? cutSeconds : target.closeSeconds) ?? service.deployed?.delaySeconds ?? 0,
  );
  // Requests must still come once the hook is over, if they are what was lost.
  const hookSeconds = isKilled
    ? 0
    : cause === "cut-in-flight"
      ? Math.min(seenSeconds, WAIT_SECONDS.max)
      : clamped(seenSeconds, { min: 0, max: Math.max(0, Math.floor(routeLagSeconds - 1)) });
  const killSeconds = clamped(Math.round(cutSeconds ?? service.deployed?.graceSeconds ?? 0), WAIT_SECONDS);
  const hasShell = isKilled && findingOf(target, "shell-as-pid1") !== undefined;
  const onSignal = cause === "error-while-stopping" ? "reject" : exits ? "exit" : closesOnly ? "finish" : "drain";
  const closeSeconds = isKilled && (hasShell || !closesOnly) ? killSeconds : hookSeconds;
  const traffic = trafficFor(target, closeSeconds, isKilled ? killSeconds : exits ? hookSeconds : undefined);
  const slowSeconds = Number.parseInt(traffic.slowRequest ?? "") || SLOW_SECONDS.min;
  const sleepSeconds = Math.max(target.sleepSeconds, hookSeconds);
  const graceSeconds =
    target.graceSeconds + (sleepSeconds - target.sleepSeconds) + Math.max(0, slowSeconds - target.slowSeconds);
  const set = {
    ...(hasShell && { pid1: "shell" }),
    onSignal,
    ...(onSignal === "reject" && { lameDuck: `${Math.ceil(routeLagSeconds) + 1}s` }),
    ...(isKilled && !closesOnly && { lameDuck: `${killSeconds}s` }),
    ...(hookSeconds > 0 && { preStop: { sleep: `${hookSeconds}s` } }),
    grace: `${isKilled ? killSeconds : graceSeconds}s`,
  };
  return {
    traffic,
    broken: { set },
    fixed: { set: { onSignal: "drain", preStop: { sleep: `${sleepSeconds}s` }, grace: `${graceSeconds}s` } },
    notes: [
      `In "fixed", a hook waits ${sleepSeconds} s, and the server then finishes its requests within a grace period of ${graceSeconds} s.`,
    ],
  };
}

/** The sample stops well here, so that only the start is tested. */
const stopsWell = ({ sleepSeconds, graceSeconds }: Target): Plan["defaults"] => ({
  preStop: { sleep: `${sleepSeconds}s` },
  grace: `${graceSeconds}s`,
});

const OTHERS: Partial<Record<Cause, (target: Target) => Omit<Plan, "defaults">>> = {
  "not-listening-yet": ({ bootSeconds, routeLagSeconds }) => {
    const seconds = clamped(Math.ceil(bootSeconds + routeLagSeconds), WAIT_SECONDS);
    const slowStart = { name: "app", command: ["sh", "-c", `sleep ${seconds}; exec node server.js`] };
    return {
      broken: { patches: [inContainer({ ...slowStart, readinessProbe: null })] },
      fixed: { patches: [inContainer(slowStart)] },
      notes: [`The server takes ${seconds} s to start. In "fixed", it has a readiness probe.`],
    };
  },
  "no-ready-endpoint": () => ({
    broken: { patches: [{ spec: { strategy: { type: "Recreate", rollingUpdate: null } } }] },
    fixed: {},
    notes: [
      `In "broken", every old pod stops before a new one starts. In "fixed", an old pod stays until a new one is ready.`,
    ],
  }),
  "not-registered-yet": (target) => {
    const seconds = clamped(registerSecondsOf(target), {
      min: Math.ceil(target.routeLagSeconds) + 2,
      max: LIMITS.lagSeconds.max,
    });
    const allAtOnce = { strategy: { rollingUpdate: { maxSurge: "100%" } } };
    return {
      traffic: { registerLag: lagOf(seconds) },
      broken: { patches: [{ spec: allAtOnce }] },
      fixed: { patches: [{ spec: { ...allAtOnce, minReadySeconds: seconds + REGISTER_MARGIN_SECONDS } }] },
      notes: [
        `The gateway takes ${seconds} s to use a new pod. In "fixed", minReadySeconds keeps the old pods for longer.`,
      ],
    };
  },
  "node-unreachable": () => ({
    ...NODE_LOSS,
    notes: [`In "broken", a node loses its power. In "fixed", it is drained.`],
  }),
};

export function samplePlanOf(target: Target): Plan {
  const other = OTHERS[target.cause]?.(target);
  return other ? { ...other, defaults: stopsWell(target) } : ofStop(target);
}
