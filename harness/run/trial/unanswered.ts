/** What it means when a request fails before anything has been disrupted, and what to do about it. */
import { LIMITS } from "../../input/limits.js";
import { describeProtocol, GRPC_STATUSES, LOSS, PROTOCOLS, type Dialect } from "../../model/protocols.js";
import { withoutQuery, type RequestSpec } from "../../scenario/requests.js";
import type { SingleResult } from "../../traffic/messages.js";

const OR_OK = "or count that status as a success with --ok.";

export const mayPassSoon = ({ error = "" }: SingleResult): boolean =>
  error === "ECONNREFUSED" || error === "UNAVAILABLE" || /^5\d\d$/.test(error);

function explainStatus(status: string, location: string | undefined, flag: string): string {
  if (/^3/.test(status)) {
    const to = location === undefined ? "" : ` to ${withoutQuery(location)}`;
    const next = location?.startsWith("https:")
      ? "Say that TLS ended at your edge, as with --header 'X-Forwarded-Proto: https',"
      : `Name that path with ${flag},`;
    return `gets a redirect (${status})${to}, and redirects are not followed. ${next} ${OR_OK}`;
  }
  const advice: Record<string, string> = {
    400: `If the port expects TLS, add --ca or --insecure. Otherwise correct the request with --header and --body, ${OR_OK}`,
    401: `Send credentials with --header, ${OR_OK}`,
    403: `Send credentials or another Host with --header, ${OR_OK}`,
    404: `Name a path that the service has with ${flag}, or the host that it serves with --header 'Host: …'.`,
    405: "Name a method that the path takes with --method.",
    426: "The path takes only a WebSocket. Add --protocol websocket.",
    429: "The service limits the rate from the start. Exempt the probe, or use a path that is not limited.",
  };
  return `gets ${status}. ${advice[status] ?? `Make the service answer it, name another with ${flag}, ${OR_OK}`}`;
}

const GRPC_ADVICE: Record<string, string> = {
  UNAUTHENTICATED: "Send credentials with --header.",
  PERMISSION_DENIED: "Send credentials with --header.",
  INVALID_ARGUMENT: "Correct the call with --message.",
  UNIMPLEMENTED: "The server has no such method. Name one that it has with --grpc-method.",
};

const ANOTHER = "Name what it speaks with --protocol, add --ca or --insecure if it has TLS, or pick another --port.";

/** For an answer that came in the right form, but is not what the protocol begins with. */
function explainAnswer(error: string, port: string, { protocol }: Dialect): string | undefined {
  if (protocol === "grpc" && GRPC_STATUSES.includes(error)) {
    if (error === "OK") return "ends with no message. Pick a stream that sends one at once.";
    return `gets ${error}. ${GRPC_ADVICE[error] ?? `Make the service answer it, name another with --grpc-method, ${OR_OK}`}`;
  }
  if (protocol === "grpc" && PROTOCOLS.grpc.isStatus(error))
    return `gets an answer that is not gRPC (${error}): ${port} seems to speak plain HTTP/2. Use --protocol h2c, or pick another --port.`;
  if (protocol === "h2c" && error === "415")
    return `gets 415, as from a gRPC server. If ${port} is one, use --protocol grpc.`;
  if (protocol === "websocket" && /^(2\d\d|BAD_HANDSHAKE)$/.test(error))
    return `gets no WebSocket (${error}). Name the path that takes one with --path, or another --protocol.`;
  if (protocol === "websocket" && /^\d{4}$/.test(error))
    return `is closed with ${error} at once. Send what the server expects with --header or --message.`;
  if (protocol === "sse" && (error === LOSS.wrongType || /^2\d\d$/.test(error)))
    return "gets an answer that is no text/event-stream. Name the path of one with --path, or another --protocol.";
  return undefined;
}

/** Returns the rest of a sentence that begins with the request. `port` is undefined for the `url` path. */
export function explainRefusal(
  { error, location, connected, tookMs }: SingleResult,
  { slow }: RequestSpec,
  port: string | undefined,
  dialect: Dialect = {},
): string | undefined {
  if (error === undefined) {
    const most = slow ? LIMITS.slowRequestSeconds : LIMITS.quickRequestSeconds;
    const canBeSlow = !slow && (dialect.protocol ?? "h2c") === "h2c";
    const next = canBeSlow ? "Name it with --slow-path, and a quick one with --path." : "Name a shorter one.";
    return tookMs > most * 1000 ? `takes longer than the limit of ${most} s. ${next}` : undefined;
  }
  const ofProtocol = explainAnswer(error, port ?? "the URL", dialect);
  if (ofProtocol) return ofProtocol;
  if (PROTOCOLS.http1.isStatus(error)) return explainStatus(error, location, slow ? "--slow-path" : "--path");
  if (port === undefined) {
    const isTls = /CERT|SSL|TLS|SIGNATURE/.test(error);
    return `fails with ${error}. ${isTls ? "For a private authority, set NODE_EXTRA_CA_CERTS." : "Check the URL from this machine."}`;
  }
  if (error === "ERR_TLS_CERT_ALTNAME_INVALID")
    return `gets a certificate that is not for ${dialect.tls?.servername}. Name a host that it is for with --header 'Host: …', or add --insecure.`;
  if (/CERT|SIGNATURE/.test(error))
    return `gets a certificate that is not trusted (${error}). Name its authority with --ca, or add --insecure.`;
  if (/SSL|TLS|EPROTO/.test(error))
    return `gets no TLS from ${port} (${error}). Leave out --tls, --ca and --insecure, or pick another --port.`;
  if (error === "ECONNREFUSED")
    return `is refused: nothing listens on ${port}. Check the Service's targetPort, and that the server listens on more than localhost.`;
  if (!connected) {
    return (
      `gets no connection to ${port} (${error}), so a network policy most likely blocks the probe. ` +
      "Let it in with --probe-namespace and --probe-labels, or for a copy use --exclude networkpolicy."
    );
  }
  if (error === "TRUNCATED")
    return "gets an answer that never ends or is cut off. Name a path with a whole answer with --path, or for events add --protocol sse.";
  const label = describeProtocol(dialect);
  let symptom = /^HPE_|Parser|^NOT_HTTP/.test(error)
    ? "gets an answer in another protocol"
    : "has its connection closed";
  if (error === "TIMEOUT") symptom = "gets no answer";
  return `${symptom}: ${port} does not seem to speak ${label}. ${ANOTHER}`;
}
