/** AWS's Application Load Balancer. */
import type { Ending, LoggedRequest } from "../request.js";
import { amountOf, BAD_ADDRESS, podsAnswer, unknown, unroutedBy, type ReadFormat } from "./format.js";
import { addressOf, serviceOf } from "./names.js";
import { isoTimeMs } from "./times.js";

const CLIENT_LEFT = 460;

const SECONDS = String.raw`(-1|[\d.]+)`;
const STATUS = String.raw`(\d{1,3}|-)`;
const QUOTED = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const FIRST_FIELDS = new RegExp(
  String.raw`^(?:https?|h2|grpcs?|wss?) ([^ ]+) [^ ]+ [^ ]+ ([^ ]+) ${SECONDS} ${SECONDS} ${SECONDS} ${STATUS} ${STATUS} `,
);
// The time at which the request came was added later, and more fields keep being added after it.
const LATER_FIELDS = new RegExp(
  String.raw`^[\d-]+ [\d-]+ ${QUOTED} ${QUOTED} [^ ]+ [^ ]+ (?:-|arn:[^ /]+/([\w-]+)/\w+) ${QUOTED}(?: ${QUOTED} ${QUOTED} [^ ]+ ([^ ]+) )?`,
);
const CUT = unknown("it starts like an ALB's format, but is cut short or has other fields");

function endingWithoutAnswer(status: number, wasSent: boolean): Ending {
  if (status === 504) return "timed-out";
  if (status < 500) return "abandoned";
  return wasSent ? "dropped" : "no-answer";
}

export const readAlb: ReadFormat = (text) => {
  const first = FIRST_FIELDS.exec(text);
  if (!first) return undefined;
  const later = LATER_FIELDS.exec(text.slice(first[0].length));
  if (!later) return CUT;
  const [, endTime = "", target = "", toSend, toAnswer, toPassOn, balancersStatus, targetsStatus] = first;
  const [, group = "", startTime] = later;

  const endMs = isoTimeMs(endTime);
  const loggedMs = [toSend, toAnswer, toPassOn].reduce((sum, seconds) => sum + (amountOf(seconds) ?? 0) * 1000, 0);
  const startMs = isoTimeMs(startTime ?? "") || endMs - loggedMs;
  const status = amountOf(balancersStatus) ?? 0;
  const request: LoggedRequest = { startMs, errorMs: 0, service: serviceOf(group), status, attempts: [] };
  if (target === "-") request.unrouted = status === 503 && group ? "no-pod" : unroutedBy(status);
  else {
    const address = addressOf(target);
    if (address === "") return BAD_ADDRESS;
    const given = amountOf(targetsStatus);
    const wasCut = status === 502 && given !== 502;
    const ending = !given ? endingWithoutAnswer(status, toSend !== "-1") : wasCut ? "dropped" : podsAnswer(given);
    const ownStatus = status === CLIENT_LEFT ? 0 : status;
    request.attempts.push({ address, ending, status: given || ownStatus, tookMs: Math.max(endMs - startMs, 0) || 0 });
  }
  return { format: "alb", request };
};
