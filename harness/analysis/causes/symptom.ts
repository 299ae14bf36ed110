import { RESCUED } from "../../model/gateway.js";
import { pathOf, type Path, type Symptom } from "../../model/paths.js";
import { LOSS, NO_CLOSE_FRAME, protocolOf } from "../../model/protocols.js";
import { isOurStream } from "../../model/streams.js";
import type { Stream } from "../../model/trial.js";
import type { Request } from "../../record/requests.js";
import { CONNECTING_MS } from "../facts/tolerances.js";

// nginx gives 502 both for a refusal, which is immediate, and for an unused address, for which ARP waits 3 s.
const REFUSAL_MS = 1000;
const AT_ONCE_MS = 50;

const BY_CODE = new Map<string, Symptom>([
  ["ECONNREFUSED", "refused"],
  ["EHOSTUNREACH", "unreachable"],
  ["ENETUNREACH", "unreachable"],
  ["ECONNRESET", "dropped"],
  ["EPIPE", "dropped"],
  ["CLOSED", "dropped"],
  ["TRUNCATED", "dropped"],
  [LOSS.silence, "hung"],
  [LOSS.noEndpoint, "no-route"],
]);

/** These come only from a connection that a pod had accepted, and pass through any proxy. */
const isCut = (error: string): boolean =>
  ["TRUNCATED", NO_CLOSE_FRAME, LOSS.noStatus, LOSS.noLastEvent].includes(error) || /^(RST|GOAWAY)_/.test(error);

// The user's client names its errors as it likes. Any other is taken to be the server's own answer.
const BY_WORDS: [RegExp, Symptom[]][] = [
  [/^JOB_|reset|closed|broken|EPIPE|\bEOF\b|terminat|lost|disconnect/i, ["dropped"]],
  [/refus/i, ["refused"]],
  [/unreach|no route/i, ["unreachable"]],
  [/time[d -]*out/i, ["unreachable", "hung"]],
];

/** A request has one symptom, unless it went through a proxy that leaves no log to say what happened behind it. */
export function symptomsOf(request: Request, stream: Stream | undefined): readonly Symptom[] {
  const { error = "", answeredByPod } = request;
  if (!isOurStream(stream)) return BY_WORDS.find(([words]) => words.test(error))?.[1] ?? ["status"];
  if (isCut(error)) return ["dropped"];
  const path = pathOf(stream);
  const isStatus = protocolOf(stream).isStatus(error);
  if (path?.routing === "gateway") return behindGateway(request, stream, path);
  if (path?.proxyErrors && !path.evidence.includes("proxy-log")) {
    if (isStatus) return path.proxyErrors[error] ?? ["status"];
    // A failed connection to the proxy says nothing about any pod.
    return [];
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

function behindGateway(request: Request, stream: Stream | undefined, path: Path): readonly Symptom[] {
  const { error = "", answeredByPod, gatewayPod, target, connected, openedMs } = request;
  const isStatus = protocolOf(stream).isStatus(error);
  if (error === LOSS.silence) return ["hung"];
  // A close code or a gRPC status is never the gateway's own.
  if (isStatus && (openedMs !== undefined || !/^\d/.test(error))) return ["status"];
  if (answeredByPod && isStatus) return ["status"];
  if (answeredByPod || error === RESCUED) return ["dropped"];
  if (gatewayPod === undefined) return withNoLog(request, isStatus, path);
  if (target === "") return ["no-route"];
  // The tap cannot read HTTP/2, so nothing shows whether a request with no body had a connection.
  if (protocolOf(stream).wire === "http2" && !connected && error === "502") return withNoLog(request, isStatus, path);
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
