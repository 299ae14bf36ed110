/** When the kubelet signalled a pod of the user's, which does not log its signal. */
import { signalTimeOf, sleepSecondsOf } from "../../model/hook-time.js";
import type { Trial } from "../../model/trial.js";
import { settingsUnder } from "../../model/versions.js";
import type { Digest } from "../digest/digest.js";
import { hookRunOf } from "./hook-run.js";
import type { Termination } from "./termination.js";

const EXEC_START_MS = 500;

/** A time is undefined if the record does not show it. */
interface SignalTimes {
  earliestMs: number;
  expectedMs: number | undefined;
  latestMs: number | undefined;
  hookEndMs: number | undefined;
  /** Whether the hook, if there is one, only waits. */
  isExact: boolean;
}

export function signalTimesOf(stop: Termination, trial: Trial, digest: Digest): SignalTimes {
  const { step, hook, killingAtMs, hookFailedAtMs, graceFromMs } = stop;
  const settings = settingsUnder(trial, step);
  const { signalMs, isExact } = signalTimeOf(settings);
  const hookEndMs = hook === "exec" ? hookRunOf(digest, stop)?.endMs : undefined;
  const earliestMs = graceFromMs + signalMs;

  function expected(): number | undefined {
    if (step === "power-cut") return undefined;
    if (hook === undefined || hookFailedAtMs !== undefined) return graceFromMs;
    return sleepSecondsOf(settings) === undefined ? hookEndMs : earliestMs;
  }

  function latest(): number | undefined {
    if (hookFailedAtMs !== undefined) return hookFailedAtMs;
    // A hook that the manifests do not have may have been injected into the server's container.
    if (!isExact || (hook !== undefined && !settings.preStop) || killingAtMs === undefined) return hookEndMs;
    const dueMs = Math.max(graceFromMs, killingAtMs) + signalMs;
    return hook === "exec" ? Math.max(dueMs, hookEndMs ?? dueMs + EXEC_START_MS) : dueMs;
  }

  return { earliestMs, expectedMs: expected(), latestMs: latest(), hookEndMs, isExact };
}
