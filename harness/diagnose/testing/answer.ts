import { answerOf } from "../answer/incident.js";
import { createTally } from "../tally/traffic.js";

export function answerTo(
  requests,
  { formats = ["traefik-json"], sinceMs = -Infinity, untilMs = Infinity, ...given } = {},
) {
  const tally = createTally({ sinceMs, untilMs, wantsService: () => true });
  for (const request of requests) tally.add(request);
  const log = { files: ["access.log"], formats, lines: requests.length, requests: requests.length, unread: [] };
  const usual = { known: undefined, deployed: [], isNamed: false, registersLate: formats.includes("alb") };
  return answerOf(tally.finish(), { ...usual, ...given }, log);
}
