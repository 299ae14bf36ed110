/** What nginx's variables say about a request, in whichever format they were written. */
import type { Attempt, Ending, LoggedRequest } from "../request.js";
import { amountOf, BAD_ADDRESS, podsAnswer, unknown, unroutedBy, type Reading } from "./format.js";
import { addressOf, serviceOf } from "./names.js";
import { startWithinSecond } from "./times.js";

/** A variable that the format lacks is undefined. */
export interface NginxLine {
  /** nginx logs when the request ended. */
  endMs: number;
  hasWholeSeconds: boolean;
  status: number;
  service: string;
  isHead: boolean;
  bodyBytes: string | undefined;
  seconds: string | undefined;
  /** The `$upstream_…` variables, which have one item for each try. */
  addresses: string;
  statuses: string | undefined;
  lengths: string | undefined;
  responseTimes: string | undefined;
  connectTimes?: string | undefined;
  headerTimes?: string | undefined;
}

const CLIENT_LEFT = 499;
/** An empty answer has a few bytes once it is chunked or compressed. nginx's own pages have about 150. */
const SMALLEST_PAGE_BYTES = 40;
/** ingress-nginx lists this server only because nginx wants one. Its balancer replaces it with a pod. */
const PLACEHOLDER = "0.0.0.1:80";
const UPSTREAM_NAME = /^[\w.-]+$/;
const UNEVEN = unknown("its upstream fields list different numbers of tries");

/** What follows ` : ` is an internal redirect, such as to the server of an error page. */
function triesOf(list: string | undefined): string[] | undefined {
  if (list === undefined) return undefined;
  return list.includes(" ") ? list.split(" : ", 1)[0]?.split(", ") : [list];
}

const msOf = (seconds: string | undefined): number => Math.round((amountOf(seconds) ?? 0) * 1000);

/** nginx gives a try the status 502 or 504 when the pod gave none. */
function endingOfGatewayStatus(line: NginxLine, status: number, index: number, isLast: boolean): Ending {
  const connect = triesOf(line.connectTimes)?.[index];
  const broken = connect === undefined ? "no-answer" : amountOf(connect) === undefined ? "not-connected" : "dropped";
  const own = status === 504 ? "timed-out" : broken;
  if (own === "not-connected") return own;

  const header = triesOf(line.headerTimes)?.[index];
  if (header !== undefined) return amountOf(header) === undefined ? own : "app-error";
  const length = amountOf(triesOf(line.lengths)?.[index]);
  if (length) return "app-error";
  if (!isLast || line.addresses.includes(" : ")) return own;

  const sent = amountOf(line.bodyBytes);
  if (line.isHead) return status === 504 ? own : "app-error-or-dropped";
  return sent !== undefined && sent < SMALLEST_PAGE_BYTES ? "app-error" : own;
}

function endingOf(line: NginxLine, status: number, index: number, isLast: boolean): Ending {
  if (status === 502 || status === 504) return endingOfGatewayStatus(line, status, index, isLast);
  if (status === 0) return line.status < 500 && isLast ? "abandoned" : "no-answer";
  return podsAnswer(status);
}

export function readNginx(format: "nginx" | "ingress-nginx", line: NginxLine, writtenAtMs?: number): Reading {
  const addresses = triesOf(line.addresses) ?? [];
  const statuses = triesOf(line.statuses);
  const times = triesOf(line.responseTimes);
  if (statuses && statuses.length !== addresses.length) return UNEVEN;

  const attempts: Attempt[] = [];
  let [hadNoPod, triedMs] = [false, 0];
  for (let index = 0; index < addresses.length; index++) {
    const text = addresses[index] ?? "";
    if (text === "-" || text === "") continue;
    const address = addressOf(text);
    if (address === "" || address === PLACEHOLDER) {
      // With no live server, nginx logs the name of their group.
      if (address === "" && !UPSTREAM_NAME.test(text)) return BAD_ADDRESS;
      hadNoPod = true;
      continue;
    }
    const isLast = index === addresses.length - 1;
    const assumed = !isLast ? 502 : line.status === CLIENT_LEFT ? 0 : line.status;
    const status = statuses ? (amountOf(statuses[index]) ?? 0) : assumed;
    const tookMs =
      isLast && amountOf(times?.[index]) === undefined ? msOf(line.seconds) - triedMs : msOf(times?.[index]);
    attempts.push({ address, ending: endingOf(line, status, index, isLast), status, tookMs: Math.max(tookMs, 0) });
    triedMs += tookMs;
  }

  const tookMs = line.seconds === undefined ? triedMs : msOf(line.seconds);
  const { startMs, errorMs } = line.hasWholeSeconds
    ? startWithinSecond(line.endMs - tookMs, tookMs, writtenAtMs)
    : { startMs: line.endMs - tookMs, errorMs: 0 };
  const request: LoggedRequest = { startMs, errorMs, service: serviceOf(line.service), status: line.status, attempts };
  if (attempts.length === 0) request.unrouted = hadNoPod ? "no-pod" : unroutedBy(line.status);
  return { format, request };
}
