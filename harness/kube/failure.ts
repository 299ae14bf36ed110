import { EnvironmentError, UserFacingError } from "../errors.js";
import { describeApiError, hasStatus } from "./api.js";

const MACHINE_FAULTS = ["ENOSPC", "EDQUOT", "EROFS", "EACCES", "EPERM", "ENOMEM", "EMFILE"];

/** The error to tell the user about, given the one that work on a cluster ended with. What comes back unchanged is a bug. */
export function reasonFor(error: unknown, signal: AbortSignal): unknown {
  if (!(error instanceof Error)) return error;
  // An aborted wait rejects with an error of its own, which hides why.
  if (error.name === "AbortError" && signal.aborted) return signal.reason;
  if (MACHINE_FAULTS.includes((error as NodeJS.ErrnoException).code ?? "")) return new EnvironmentError(error.message);
  const apiError = describeApiError(error);
  if (apiError === undefined) return error;
  // A call that was cut short, or gave up waiting, says nothing about the cluster.
  if (signal.aborted && signal.reason instanceof UserFacingError) return signal.reason;
  if (hasStatus(error, 401))
    return new EnvironmentError(`A call to the Kubernetes API failed: ${apiError}. Log in to the cluster again.`);
  return new EnvironmentError(`A call to the Kubernetes API failed: ${apiError}. See \`drainlab doctor\`.`);
}
