/** What it means when a request fails before anything has been disrupted, and what to do about it. */
import { LIMITS } from "../../input/limits.js";
import { PROTOCOLS } from "../../model/protocols.js";
import { withoutQuery, type RequestSpec } from "../../scenario/requests.js";
import type { SingleResult } from "../../traffic/messages.js";

const OR_OK = "or count that status as a success with --ok.";

export const mayPassSoon = ({ error = "" }: SingleResult): boolean => error === "ECONNREFUSED" || /^5\d\d$/.test(error);

function explainStatus(status: string, location: string | undefined, flag: string): string {
  if (/^3/.test(status)) {
    const to = location === undefined ? "" : ` to ${withoutQuery(location)}`;
    const next = location?.startsWith("https:")
      ? "Say that TLS ended at your edge, as with --header 'X-Forwarded-Proto: https',"
      : `Name that path with ${flag},`;
    return `gets a redirect (${status})${to}, and redirects are not followed. ${next} ${OR_OK}`;
  }
  const advice: Record<string, string> = {
    400: `If the port expects TLS, pick a plain HTTP one with --port. Otherwise correct the request with --header and --body, ${OR_OK}`,
    401: `Send credentials with --header, ${OR_OK}`,
    403: `Send credentials or another Host with --header, ${OR_OK}`,
    404: `Name a path that the service has with ${flag}, or the host that it serves with --header 'Host: …'.`,
    405: "Name a method that the path takes with --method.",
    429: "The service limits the rate from the start. Exempt the probe, or use a path that is not limited.",
  };
  return `gets ${status}. ${advice[status] ?? `Make the service answer it, name another with ${flag}, ${OR_OK}`}`;
}

/** Returns the rest of a sentence that begins with the request. `port` is undefined for the `url` path. */
export function explainRefusal(
  { error, location, connected, tookMs }: SingleResult,
  { slow }: RequestSpec,
  port: string | undefined,
): string | undefined {
  if (error === undefined) {
    const most = slow ? LIMITS.slowRequestSeconds : LIMITS.quickRequestSeconds;
    const next = slow ? "Name a shorter one." : "Name it with --slow-path, and a quick one with --path.";
    return tookMs > most * 1000 ? `takes longer than the limit of ${most} s. ${next}` : undefined;
  }
  if (PROTOCOLS.http1.isStatus(error)) return explainStatus(error, location, slow ? "--slow-path" : "--path");
  if (port === undefined) {
    const isTls = /CERT|SSL|TLS|SIGNATURE/.test(error);
    return `fails with ${error}. ${isTls ? "For a private authority, set NODE_EXTRA_CA_CERTS." : "Check the URL from this machine."}`;
  }
  if (error === "ECONNREFUSED")
    return `is refused: nothing listens on ${port}. Check the Service's targetPort, and that the server listens on more than localhost.`;
  if (!connected) {
    return (
      `gets no connection to ${port} (${error}), so a network policy most likely blocks the probe. ` +
      "Let it in with --probe-namespace and --probe-labels, or for a copy use --exclude networkpolicy."
    );
  }
  if (error === "TRUNCATED")
    return "gets an answer that never ends or is cut off. Name a path with a whole answer with --path.";
  let symptom = /^HPE_|Parser/.test(error) ? "gets an answer that is not HTTP" : "has its connection closed";
  if (error === "TIMEOUT") symptom = "gets no answer";
  return `${symptom}: ${port} does not seem to speak HTTP/1.1, and drainlab tests neither TLS, gRPC nor plain TCP. Pick another with --port.`;
}
