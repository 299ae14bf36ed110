/** Envoy's own format, and those of Istio and Envoy Gateway. */
import type { Ending, LoggedRequest, Unrouted } from "../request.js";
import { amountOf, BAD_ADDRESS, message, podsAnswer, TCP, textOf, unknown, unroutedBy } from "./format.js";
import type { ReadFormat, Reading } from "./format.js";
import { addressOf, serviceOf, serviceOfAuthority } from "./names.js";
import { isoTimeMs } from "./times.js";

interface EnvoyLine {
  startTime: string;
  tookMs: number;
  isTcp: boolean;
  status: number;
  flags: string[];
  /** The details of the status, and the reason why a connection failed. */
  details: string;
  authority: string;
  address: string;
  cluster: string;
  tries?: number | undefined;
}

/** The flags come before the status, since Envoy's own errors have the status 200 for gRPC. */
const ENDINGS = new Map<string, Ending>([
  ["UF", "not-connected"],
  ["UC", "dropped"],
  ["UR", "dropped"],
  ["UPE", "dropped"],
  ["UT", "timed-out"],
  ["UMSDR", "timed-out"],
  ["LR", "no-answer"],
  // A retry found no pod left, and the line names the pod of the try before.
  ["UH", "no-answer"],
]);
/** Envoy turned the request away, though it may have picked a pod already. */
const TURNED_AWAY = ["UO", "FI", "RL", "RLSE", "UAEX", "OM", "DO"];
/** The stream was idle or open for too long. Once it has an answer, that is how lasting streams end. */
const STREAM_LIMITS = ["SI", "DT"];

const INBOUND = message("an Istio sidecar's inbound request, which the caller's proxy logs too");

function endingOf({ status, flags, details, cluster }: EnvoyLine): Ending {
  if (status === 101) return "answered";
  const flagged = flags.map((flag) => ENDINGS.get(flag)).find(Boolean);
  if (flagged) return flagged !== "dropped" && /connect(?:ion)?_timeout/.test(details) ? "timed-out" : flagged;
  if ((status === 408 || status === 504) && flags.some((flag) => STREAM_LIMITS.includes(flag))) return "timed-out";
  if (status === 0) return "abandoned";
  // The pod's own sidecar answers 503 when it cannot reach the app, and the caller takes that for the app's answer.
  return status === 503 && cluster.startsWith("outbound|") ? "app-error-or-dropped" : podsAnswer(status);
}

function unroutedOf({ status, flags }: EnvoyLine): Unrouted {
  if (flags.includes("UH")) return "no-pod";
  // Envoy Gateway gives a route with no pods a fixed answer, which has no flag.
  return flags.length > 0 && status >= 500 ? "gateway-error" : unroutedBy(status);
}

function readEnvoy(format: "envoy" | "envoy-json" | "istio", line: EnvoyLine): Reading {
  const { status, tookMs, cluster, tries = 0 } = line;
  if (line.isTcp) return TCP;
  if (cluster.startsWith("inbound|") || cluster.startsWith("InboundPassthrough")) return INBOUND;

  // Newer versions of Istio end a cluster's name for statistics with a semicolon.
  const service = serviceOf(cluster.replace(/;$/, "")) || serviceOfAuthority(line.authority);
  const request: LoggedRequest = { startMs: isoTimeMs(line.startTime), errorMs: 0, service, status, attempts: [] };
  if (line.address === "" || line.flags.some((flag) => TURNED_AWAY.includes(flag))) request.unrouted = unroutedOf(line);
  else {
    // In Istio's ambient mode, the pod's address follows that of a tunnel.
    const address = addressOf(line.address.replace(/^envoy:\/\/\w+\//, ""));
    if (address === "") return BAD_ADDRESS;
    request.attempts.push({ address, ending: endingOf(line), status, tookMs });
  }
  if (tries > 1) request.unnamedRetries = tries - 1;
  return { format, request };
}

const flagsOf = (value: unknown): string[] => (textOf(value) === "" ? [] : textOf(value).split(","));

const NO_UPSTREAM_HOST = unknown("Envoy's JSON without the field upstream_host");

export const readEnvoyJson: ReadFormat<Record<string, unknown>> = (fields) => {
  if (!("start_time" in fields && "response_code" in fields)) return undefined;
  const status = amountOf(fields.response_code) ?? 0;
  // Envoy can be set to leave out empty values, but a request that a pod answered has an upstream.
  if (!("upstream_host" in fields) && fields.response_code_details === "via_upstream") return NO_UPSTREAM_HOST;
  return readEnvoy("envoy-json", {
    startTime: textOf(fields.start_time),
    tookMs: amountOf(fields.duration) ?? 0,
    isTcp: status === 0 && "protocol" in fields && textOf(fields.protocol) === "",
    status,
    flags: flagsOf(fields.response_flags),
    details: `${textOf(fields.response_code_details)} ${textOf(fields.upstream_transport_failure_reason)}`,
    authority: textOf(fields[":authority"] ?? fields.authority),
    address: textOf(fields.upstream_host),
    cluster: textOf(fields.upstream_cluster),
    tries: amountOf(fields.upstream_request_attempt_count ?? fields.attempt_count),
  });
};

// Envoy does not escape a client's quotes, but refuses a path with a space. So the fields up to the first header are
// read from the start, and those after the last header from the end.
const ISTIO_DETAILS = String.raw`(?:[^ "]+ [^ "]+ )?(?:"[^"]*" ){1,2}`;
const FIRST_FIELDS = new RegExp(
  String.raw`^\[([^ \]]+)\] "[^ ]+ [^ ]+ ([^ "]+)" (\d{1,3}) ([A-Z,]+|-) (${ISTIO_DETAILS})?\d+ \d+ (\d+|-) [^ ]+ "`,
);
const LAST_FIELDS = /" "([^" ]*)" "([^" ]*)"(?:$| ([^" ]+)(?: [^" ]+){3,}$)/;
const CUT = unknown("it starts like Envoy's or Istio's format, but is cut short or has other fields");

export const readEnvoyText: ReadFormat = (text) => {
  const first = FIRST_FIELDS.exec(text);
  if (!first) return undefined;
  const [, startTime = "", protocol, status, flags, details, duration] = first;
  const last = LAST_FIELDS.exec(text);
  // A line that is cut after an earlier header ends like a whole one, but has fewer quoted fields.
  const hasAllHeaders = last && text.slice(first[0].length, last.index).split('" "', 3).length === 3;
  if (!hasAllHeaders || (details && !last[3])) return CUT;
  return readEnvoy(last[3] ? "istio" : "envoy", {
    startTime,
    tookMs: amountOf(duration) ?? 0,
    isTcp: protocol === "-",
    status: Number(status),
    flags: flagsOf(flags),
    details: details ?? "",
    authority: textOf(last[1]),
    address: textOf(last[2]),
    cluster: textOf(last[3]),
  });
};
