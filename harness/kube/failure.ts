import { EnvironmentError, UserFacingError } from "../basics/errors.js";
import { describeApiError, hasStatus } from "./api.js";

const MACHINE_FAULTS = ["ENOSPC", "EDQUOT", "EROFS", "EACCES", "EPERM", "ENOMEM", "EMFILE"];

/** Turns the error that work on a cluster ended with into one for the user. It returns a bug's error unchanged. */
export function userFacingErrorOf(error: unknown, signal: AbortSignal): unknown {
  if (!(error instanceof Error)) return error;
  // An aborted wait rejects with an error of its own, which hides why.
  if (error.name === "AbortError" && signal.aborted) return signal.reason;
  if (MACHINE_FAULTS.includes((error as NodeJS.ErrnoException).code ?? "")) return new EnvironmentError(error.message);
  const apiError = describeApiError(error);
  if (apiError === undefined) return error;
  // A call that was cut short, or gave up waiting, says nothing about the cluster.
  if (signal.aborted && signal.reason instanceof UserFacingError) return signal.reason;
  const next = hasStatus(error, 401) ? "Log in to the cluster again" : "See `drainlab doctor`";
  return new EnvironmentError(`A call to the Kubernetes API failed: ${apiError}. ${next}.`);
}
