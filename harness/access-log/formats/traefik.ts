import type { Ending, LoggedRequest, Unrouted } from "../request.js";
import { amountOf, BAD_ADDRESS, BAD_TIME, podsAnswer, textOf, unknown, unroutedBy } from "./format.js";
import type { ReadFormat, Reading } from "./format.js";
import { addressOf, serviceOf } from "./names.js";
import { COMMON_TIME, commonTimeMs, isoTimeMs, startWithinSecond, type Start } from "./times.js";

interface TraefikLine {
  start: Start;
  tookMs: number;
  service: string;
  address: string;
  status: number;
  /** What the proxy gave, before any middleware. */
  originStatus?: number | undefined;
  bytes: number | undefined;
  hasAppsHeader?: boolean;
  sentBody?: boolean;
  retries?: number | undefined;
}

/** When the pod gives no answer, Traefik's body is the name of the status. Only its size tells it from the app's. */
const OWN_ANSWERS: Record<number, { body: string; ending: Ending }> = {
  499: { body: "Client Closed Request", ending: "abandoned" },
  // Many frameworks answer 500 with these very words.
  500: { body: "Internal Server Error", ending: "app-error-or-dropped" },
  502: { body: "Bad Gateway", ending: "no-answer" },
  504: { body: "Gateway Timeout", ending: "timed-out" },
};
const NO_SERVER = "no available server\n";
const NO_SERVER_BEFORE_V3 = "Service Unavailable";

function endingOf({ status, originStatus, bytes, hasAppsHeader, sentBody }: TraefikLine): Ending {
  // An upgraded connection is logged with the status 0, or 101 by some versions.
  if (status === 0 || status === 101) return "answered";
  // The copy of the body was aborted.
  if (originStatus === 0 && !OWN_ANSWERS[status]) return "dropped-or-abandoned";
  const given = originStatus || status;
  const own = OWN_ANSWERS[given];
  if (!own || hasAppsHeader || (bytes !== undefined && bytes !== own.body.length)) return podsAnswer(given);
  // Traefik reads a request's body only once it has a connection.
  return own.ending === "no-answer" && sentBody ? "dropped" : own.ending;
}

function unroutedOf({ status, service, bytes }: TraefikLine): Unrouted {
  if (status === 404 && service === "") return "no-route";
  if (status === 503 && (bytes === NO_SERVER.length || bytes === NO_SERVER_BEFORE_V3.length)) return "no-pod";
  return unroutedBy(status);
}

function readTraefik(format: "traefik-json" | "traefik-common", line: TraefikLine): Reading {
  const { start, status, tookMs } = line;
  const service = serviceOf(line.service);
  const request: LoggedRequest = { startMs: start.startMs, errorMs: start.errorMs, service, status, attempts: [] };
  if (line.address === "") request.unrouted = unroutedOf(line);
  else {
    const address = addressOf(line.address);
    if (address === "") return BAD_ADDRESS;
    request.attempts.push({ address, ending: endingOf(line), status: line.originStatus || status, tookMs });
  }
  if (line.retries) request.unnamedRetries = line.retries;
  return { format, request };
}

const hostOfUrl = (url: string): string => /^\w+:\/\/([^/]*)/.exec(url)?.[1] ?? url;

const NO_SERVICE_ADDR = unknown("Traefik's JSON without the field ServiceAddr");

export const readTraefikJson: ReadFormat<Record<string, unknown>> = (fields, writtenAtMs) => {
  const originStatus = amountOf(fields.OriginStatus);
  const status = amountOf(fields.DownstreamStatus) ?? originStatus;
  if (status === undefined) return undefined;

  const tookMs = (amountOf(fields.Duration) ?? 0) / 1e6;
  const startedAt = textOf(fields.StartUTC ?? fields.StartLocal);
  if (startedAt === "" && fields.time === undefined) return BAD_TIME;
  const address = textOf(fields.ServiceAddr) || hostOfUrl(textOf(fields.ServiceURL));
  // Such a status comes only from trying a pod, so the address was dropped from the log.
  const hasTriedPod =
    originStatus === undefined ? status === 502 || status === 504 : originStatus > 0 && originStatus < 300;
  if (address === "" && hasTriedPod && !textOf(fields.RouterName).endsWith("@internal")) return NO_SERVICE_ADDR;

  return readTraefik("traefik-json", {
    start: startedAt
      ? { startMs: isoTimeMs(startedAt), errorMs: 0 }
      : startWithinSecond(isoTimeMs(textOf(fields.time)) - tookMs, tookMs, writtenAtMs),
    tookMs,
    service: textOf(fields.ServiceName) || textOf(fields.RouterName),
    address,
    status,
    originStatus,
    bytes: amountOf(
      originStatus ? (fields.OriginContentSize ?? fields.DownstreamContentSize) : fields.DownstreamContentSize,
    ),
    hasAppsHeader: "origin_Date" in fields || "origin_Content-Type" in fields || "origin_Content-Length" in fields,
    sentBody: Boolean(amountOf(fields.RequestContentSize)),
    retries: amountOf(fields.RetryAttempts),
  });
};

// Traefik does not escape a client's quotes. So the last fields are read from the end, and the others must be unique.
const LAST_FIELDS = / \d+ "([^" ]*)" "([^" ]*)" (\d+)ms$/;
const CLIENT = /^[^ ]+ - /;
const TIME = new RegExp(String.raw` \[(${COMMON_TIME})\] "`, "g");
const STATUS = / HTTP\/\d\.\d" (\d{1,3}|-) (\d+|-) "/g;
const IMITATED = unknown("a client's text in it imitates Traefik's own fields");

export const readTraefikCommon: ReadFormat = (text, writtenAtMs) => {
  const last = text.endsWith("ms") && CLIENT.test(text) && LAST_FIELDS.exec(text);
  if (!last) return undefined;
  const [[time, otherTime], [answer, otherAnswer]] = [text.matchAll(TIME), text.matchAll(STATUS)];
  if (!time || !answer) return undefined;
  if (otherTime || otherAnswer) return IMITATED;

  const tookMs = Number(last[3]);
  return readTraefik("traefik-common", {
    start: startWithinSecond(commonTimeMs(time[1] ?? ""), tookMs, writtenAtMs),
    tookMs,
    service: textOf(last[1]),
    address: hostOfUrl(textOf(last[2])),
    status: amountOf(answer[1]) ?? 0,
    bytes: amountOf(answer[2]),
  });
};
