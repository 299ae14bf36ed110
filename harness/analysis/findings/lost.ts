import type { Cause } from "../../model/result.js";
import { counted, figure } from "../../text/quantities.js";
import type { Failure } from "../causes/find-cause.js";
import { isJob } from "../digest/client.js";
import type { Evidence, Found, Rule } from "./evidence.js";

/** The losses of one cause. `requests` counts them, as the subject of a sentence. */
interface Lost {
  failures: Failure[];
  requests: string;
}

export function nounFor(failures: Failure[]): "job" | "stream" | "request" {
  if (failures.every(({ request }) => isJob(request))) return "job";
  return failures.every(({ request }) => request.phase === "lasting") ? "stream" : "request";
}

/** Makes the rule for a cause. It gives a finding whenever a request was lost to that cause. */
export function lostTo(cause: Cause, describe: (lost: Lost, evidence: Evidence) => Found): Rule {
  return (evidence) => {
    const failures = evidence.losses.filter((failure) => failure.cause === cause);
    if (failures.length === 0) return undefined;
    const inferred = failures.filter(({ basis }) => basis === "inferred").length;
    const how =
      inferred === 0 ? "" : ` (${inferred < failures.length ? `${figure(inferred)} ` : ""}inferred from timing)`;
    const severity = evidence.lostTooMany ? "error" : "warning";
    return {
      severity,
      ...describe({ failures, requests: counted(failures.length, nounFor(failures)) + how }, evidence),
    };
  };
}
