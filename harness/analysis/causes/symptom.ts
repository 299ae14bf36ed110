import type { Via } from "../../model/paths.js";
import type { Request } from "../../record/requests.js";

/**
 * How a request failed, in terms that are the same on every path.
 * - `status`: a pod answered with an error.
 * - `no-route`: the `ingress` path had no pod to pick.
 * - `refused`: its connection was turned down.
 * - `unreachable`: its attempt to connect was never answered.
 * - `dropped`: its connection was closed or reset before the whole answer.
 * - `hung`: it had a connection, on which no answer came.
 */
export type Symptom = "status" | "no-route" | "refused" | "unreachable" | "dropped" | "hung";

// nginx gives the same 502 for a refusal, which is immediate, as for an address that nobody claims in ARP's 3 s.
const REFUSAL_MS = 1000;

const BY_CODE = new Map<string, Symptom>([
  ["ECONNREFUSED", "refused"],
  ["EHOSTUNREACH", "unreachable"],
  ["ENETUNREACH", "unreachable"],
  ["ECONNRESET", "dropped"],
  ["EPIPE", "dropped"],
  ["CLOSED", "dropped"],
  ["TRUNCATED", "dropped"],
]);

// The user's edge leaves no log to say what it met, or whether the status is its own.
const BEHIND_AN_EDGE = new Map<string | undefined, Symptom[]>([
  ["502", ["refused", "dropped"]],
  ["503", ["refused", "dropped"]],
  ["504", ["unreachable", "hung"]],
]);

/** One, unless the request's path leaves that open. A connection to an edge that fails says nothing of any pod. */
export function symptomsOf(request: Request, via: Via | undefined): Symptom[] {
  if (via === "url")
    return (
      BEHIND_AN_EDGE.get(request.error) ??
      (/^\d+$/.test(request.error ?? "") ? ["status"] : request.error === "TRUNCATED" ? ["dropped"] : [])
    );
  return [symptomOf(request, via) ?? []].flat();
}

function symptomOf(request: Request, via: Via | undefined): Symptom | undefined {
  const { error = "", connected, answeredByPod, target, startMs, endMs } = request;
  if (/^\d+$/.test(error) && (answeredByPod || via === "service" || via === "pod")) return "status";
  if (error === "503" && target === "") return "no-route";
  if (error === "TIMEOUT") return connected ? "hung" : "unreachable";
  if (error === "504" && connected !== undefined) return connected ? "hung" : "unreachable";
  if (error === "502" && connected !== undefined) {
    return connected ? "dropped" : endMs - startMs < REFUSAL_MS ? "refused" : "unreachable";
  }
  return BY_CODE.get(error);
}
