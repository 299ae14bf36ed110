/** The findings of requests whose connection went before their answer. */
import { duration, seconds } from "../../quantities.js";
import { isKill } from "../../record/exit.js";
import { largest } from "../../tally.js";
import { exitTimesOf } from "../exit-times.js";
import { sleepSecondsOf } from "../hook-time.js";
import type { Measured } from "../shutdown.js";
import { CUT_SHORT, graceSecondsOf, RAISE_GRACE, SHORTEN_HOOK } from "./grace.js";
import { lostTo } from "./lost.js";
import { sidecarStoppedFirst } from "./sidecar-stopped-first.js";
import { sigkill } from "./sigkill.js";
import { signalIgnored } from "./signal-ignored.js";

const MARGIN_SECONDS = 10;
const AT_EXIT_MS = 1500;

export const killed = lostTo("killed", ({ failures, requests }, evidence) => {
  const { terminations, shutdowns, settings } = evidence;
  const longestMs = largest(failures.map(({ request }) => request.endMs - request.startMs));
  const message = `SIGKILL cut ${requests} in progress, the oldest after ${seconds(longestMs)}.`;
  const ofRoot = (signalIgnored(evidence) ?? sigkill(evidence))?.fix;
  if (ofRoot !== undefined && ofRoot !== RAISE_GRACE && ofRoot !== SHORTEN_HOOK) return { message, fix: ofRoot };

  for (const { stop, shutdown } of shutdowns) {
    const hadLess = (shutdown.graceMs ?? 0) < graceSecondsOf(stop, settings) * 1000;
    if (hadLess && (stop.step === "poweroff" || stop.step === "force-delete"))
      return { message, fix: CUT_SHORT[stop.step].fix };
  }
  const hookSeconds =
    sleepSecondsOf(settings) ?? largest(shutdowns.map(({ shutdown }) => shutdown.preStopMs ?? 0)) / 1000;
  const spentSeconds = Math.max(hookSeconds, ...terminations.map((stop) => graceSecondsOf(stop, settings)));
  const workSeconds = Math.max(longestMs, largest(failures.map(({ request }) => request.workMs))) / 1000;
  const graceSeconds = Math.ceil(spentSeconds + workSeconds) + MARGIN_SECONDS;
  return {
    message,
    fix: `Leave time for the hook and then the longest request:\nterminationGracePeriodSeconds: ${graceSeconds}`,
  };
});

const FINISH_FIRST = {
  node: [
    "Finish them before exiting. close() alone never ends a busy kept-alive connection, so tell clients to:",
    'process.on("SIGTERM", () => { stopping = true; setTimeout(() => server.close(() => process.exit(0)), 3000); });',
    'if (stopping) response.setHeader("connection", "close"); // before each answer',
  ].join("\n"),
  user:
    "On SIGTERM, answer with `Connection: close` for a few seconds, then stop listening, finish every request, and only then exit. " +
    "If the server does that on another signal, send that one from a preStop hook or set the image's STOPSIGNAL.",
  aspnet:
    "Let the host wait for the longest request:\nservices.Configure<HostOptions>(o => o.ShutdownTimeout = TimeSpan.FromSeconds(30));",
};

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
    message: `The server left ${requests} unanswered: ${how}.`,
    fix: signalIgnored(evidence)?.fix ?? FINISH_FIRST[evidence.app],
  };
});

export const idleCloseRace = lostTo("idle-close-race", ({ requests }) => ({
  message: `The server closed a kept-alive connection just as the client wrote to it, which cost ${requests}.`,
  fix: 'Before closing any, answer with this for longer than clients keep one idle:\nresponse.setHeader("connection", "close");',
}));
