/** The findings about requests whose connection closed before their answer. */
import { isDeepStrictEqual } from "node:util";
import { largest } from "../../basics/tally.js";
import { isKill } from "../../model/kubernetes/exit.js";
import { duration, seconds } from "../../text/quantities.js";
import type { Failure } from "../causes/find-cause.js";
import type { Measured } from "../facts/shutdown.js";
import { exitTimesOf, graceSecondsOf } from "../facts/termination.js";
import { CUT_SHORT } from "./grace.js";
import { lostTo, nounFor } from "./lost.js";
import { inServer, protocolHandlerOf } from "./protocols/handlers.js";
import { graceFix, handlerFix } from "./remedy.js";
import { knownServerFix } from "./server/fix.js";
import { sidecarStoppedFirst } from "./sidecar-stopped-first.js";
import { sigkill } from "./sigkill.js";
import { signalIgnored } from "./signal-ignored.js";
import { lacksHandler } from "./timing.js";

const AT_EXIT_MS = 1500;

export const killed = lostTo("killed", ({ failures, requests }, evidence) => {
  const { shutdowns, settings } = evidence;
  const longestMs = largest(failures.map(({ request }) => request.endMs - request.startMs));
  const message = `SIGKILL cut ${requests} in progress, the oldest after ${seconds(longestMs)}.`;
  const ofRoot = (signalIgnored(evidence) ?? sigkill(evidence))?.fix;
  if (ofRoot !== undefined && !isDeepStrictEqual(ofRoot, graceFix(evidence))) return { message, fix: ofRoot };

  for (const { stop, shutdown } of shutdowns) {
    const hadLess = (shutdown.graceMs ?? 0) < graceSecondsOf(stop, settings) * 1000;
    if (hadLess && (stop.step === "poweroff" || stop.step === "force-delete"))
      return { message, fix: CUT_SHORT[stop.step].fix };
  }
  return { message, fix: graceFix(evidence) };
});

function whatWasCut(failures: Failure[], requests: string): string {
  const noun = nounFor(failures);
  if (noun === "job") return `The worker left ${requests} unfinished or unacknowledged`;
  return noun === "stream" ? `The server cut ${requests}` : `The server left ${requests} unanswered`;
}

export const cutInFlight = lostTo("cut-in-flight", ({ failures, requests }, evidence) => {
  const ofSidecar = sidecarStoppedFirst(evidence)?.fix;
  if (ofSidecar) return { message: `The proxy's exit cut ${requests} in progress.`, fix: ofSidecar };

  const wentWith = ({ stop }: Measured): boolean =>
    exitTimesOf(stop).some(
      (exit) => !isKill(exit) && failures.some(({ request }) => Math.abs(request.endMs - exit.fromMs) <= AT_EXIT_MS),
    );
  const exits = evidence.shutdowns.filter(wentWith);
  const soonestMs = Math.min(...exits.map(({ shutdown }) => shutdown.exitMs ?? Infinity));
  const codes = [...new Set(exits.map(({ shutdown }) => shutdown.exitCode))].join(" or ");
  const how =
    exits.length > 0
      ? `it exited with ${codes}, as soon as ${duration(soonestMs)} into the shutdown`
      : "their connections closed while it was stopping";
  return {
    message: `${whatWasCut(failures, requests)}: ${how}.`,
    fix: signalIgnored(evidence)?.fix ?? handlerFix(evidence),
  };
});

export const idleCloseRace = lostTo("idle-close-race", ({ requests }, evidence) => ({
  message: `The server closed a kept-alive connection just as the client wrote to it, which cost ${requests}.`,
  fix:
    lacksHandler(evidence) || protocolHandlerOf(evidence) || knownServerFix(evidence)
      ? handlerFix(evidence)
      : {
          advice: "Before closing any, answer with this for longer than clients keep one idle",
          changes: [inServer('response.setHeader("connection", "close");')],
        },
}));
