/** Reads the lines of Traefik's access log and of the tap beside it. */
import type { GatewayEntry, Stamp } from "../../record/entries.js";
import { parseRequestId } from "../../traffic/messages.js";

/** The log is to have only these, since a path or a header can hold a secret. */
export const LOGGED_FIELDS = ["StartUTC", "DownstreamStatus", "ServiceAddr", "RequestContentSize"];
/** Traefik's own errors have neither of these. */
const HEADERS_OF_AN_APP = ["Date", "Content-Length"];
export const LOGGED_HEADERS = ["X-Request-Id", ...HEADERS_OF_AN_APP];

/** What Traefik answers, or logs, when the pod that it picked gives no answer. */
const OWN_STATUSES = [499, 500, 502, 504];

interface Line {
  StartUTC: string;
  DownstreamStatus: number;
  ServiceAddr?: string;
  RequestContentSize?: number;
  "request_X-Request-Id"?: string;
  /** The tap's lines have only these two. */
  attempt?: string;
  atMs: number;
}

function parse(text: string): Line | undefined {
  try {
    return JSON.parse(text) as Line;
  } catch {
    return undefined;
  }
}

/** Returns undefined for a line that is about no request of a stream. `pod` is the gateway's. */
export function gatewayEntryOf(text: string, pod: string): (GatewayEntry & Omit<Stamp, "seq">) | undefined {
  const line = parse(text);
  const id = line?.attempt ?? line?.["request_X-Request-Id"] ?? "";
  const { repeat } = parseRequestId(id);
  if (!line || !repeat) return undefined;
  if (line.attempt) return { type: "attempt", pod, id, repeat, atMs: line.atMs };

  const { DownstreamStatus: status, ServiceAddr: upstream = "", RequestContentSize = 0 } = line;
  const hasAppsHeader = HEADERS_OF_AN_APP.some((name) => `origin_${name}` in line);
  return {
    type: "request",
    pod,
    id,
    repeat,
    atMs: Date.parse(line.StartUTC),
    status,
    upstream,
    fromApp: upstream !== "" && (hasAppsHeader || !OWN_STATUSES.includes(status)),
    sentBody: RequestContentSize > 0,
  };
}
