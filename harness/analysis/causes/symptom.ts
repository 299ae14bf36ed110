import { RESCUED } from "../../model/gateway.js";
import { pathOf, type Path, type Symptom } from "../../model/paths.js";
import { protocolOf } from "../../model/protocols.js";
import type { Stream } from "../../model/trial.js";
import type { Request } from "../../record/requests.js";

// nginx gives 502 both for a refusal, which is immediate, and for an unused address, for which ARP waits 3 s.
const REFUSAL_MS = 1000;
const AT_ONCE_MS = 50;
// The probe gives up connecting well before this.
const CONNECTING_MS = 10_000;

const BY_CODE = new Map<string, Symptom>([
  ["ECONNREFUSED", "refused"],
  ["EHOSTUNREACH", "unreachable"],
  ["ENETUNREACH", "unreachable"],
  ["ECONNRESET", "dropped"],
  ["EPIPE", "dropped"],
  ["CLOSED", "dropped"],
  ["TRUNCATED", "dropped"],
]);

/** A request has one symptom, unless it went through a proxy that leaves no log to say what happened behind it. */
export function symptomsOf(request: Request, stream: Stream | undefined): readonly Symptom[] {
  const { error = "", answeredByPod } = request;
  const path = pathOf(stream);
  const isStatus = protocolOf(stream).isStatus(error);
  if (path?.routing === "gateway") return behindGateway(request, isStatus, path);
  if (path?.proxyErrors && !path.evidence.includes("proxy-log")) {
    if (isStatus) return path.proxyErrors[error] ?? ["status"];
    // A failed connection to the proxy says nothing about any pod.
    return error === "TRUNCATED" ? ["dropped"] : [];
  }
  if (request.target === "" && error === "503") return ["no-route"];
  if (isStatus && (answeredByPod || path?.proxy === "none")) return ["status"];
  return [connectionSymptomOf(request) ?? []].flat();
}

/** The time that the failure took rules out some of what the gateway's status can mean. */
function withNoLog(request: Request, isStatus: boolean, { proxyErrors = {} }: Path): readonly Symptom[] {
  const { error = "", arrivedMs, startMs, endMs } = request;
  const tookMs = endMs - startMs;
  if (error === "TIMEOUT" && tookMs > CONNECTING_MS)
    return arrivedMs === undefined ? ["unreachable", "hung"] : ["hung"];
  // A failed connection to the gateway says nothing about any pod.
  const possible = isStatus ? (proxyErrors[error] ?? ["status"]) : [];
  if (!possible.includes("dropped")) return possible;
  if (arrivedMs !== undefined) return ["dropped"];
  return tookMs < AT_ONCE_MS ? ["refused"] : tookMs < REFUSAL_MS ? ["dropped"] : ["unreachable", "dropped"];
}

function behindGateway(request: Request, isStatus: boolean, path: Path): readonly Symptom[] {
  const { error = "", answeredByPod, gatewayPod, target } = request;
  if (answeredByPod && isStatus) return ["status"];
  if (answeredByPod || error === "TRUNCATED" || error === RESCUED) return ["dropped"];
  if (gatewayPod === undefined) return withNoLog(request, isStatus, path);
  if (target === "") return ["no-route"];
  // Traefik gives 500 when a pod closes an idle connection just as it writes a request that it cannot send again.
  if (error === "500") return ["dropped"];
  return isStatus || error === "TIMEOUT" ? [connectionSymptomOf(request) ?? []].flat() : [];
}

function connectionSymptomOf({ error = "", connected, startMs, endMs }: Request): Symptom | undefined {
  if (error === "TIMEOUT") return connected ? "hung" : "unreachable";
  if (error === "504" && connected !== undefined) return connected ? "hung" : "unreachable";
  if (error === "502" && connected !== undefined) {
    return connected ? "dropped" : endMs - startMs < REFUSAL_MS ? "refused" : "unreachable";
  }
  return BY_CODE.get(error);
}
