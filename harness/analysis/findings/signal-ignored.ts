import { isKill } from "../../record/exit.js";
import { exitTimesOf } from "../exit-times.js";
import type { Termination } from "../terminations.js";
import { isOutOfMemory, share, type Rule } from "./evidence.js";

function missedSignal({ exits, logIsWhole, signalAtMs, hasHandler, isPid1 }: Termination): boolean {
  if (!exits || !logIsWhole || signalAtMs !== undefined) return false;
  // It may have died before the signal was due.
  if (exits.some(isOutOfMemory)) return false;
  // A process with no handler that is not PID 1 also logs no signal, but it dies of it.
  return hasHandler || isPid1 || exits.every(isKill);
}

// Longer than a server that has been told to stop usually goes on listening for, by itself.
const UNMOVED_MS = 2000;
const UNTIL_THE_END_MS = 1500;

/** It still took connections when SIGKILL came, well after its signal. */
function showedNoSign(stop: Termination): boolean {
  const { signalDueAtMs = Infinity, listenedUntilMs = -Infinity } = stop.outside ?? {};
  const kill = exitTimesOf(stop).find(isKill);
  if (!kill || stop.exits?.some(isOutOfMemory)) return false;
  return listenedUntilMs >= kill.fromMs - UNTIL_THE_END_MS && listenedUntilMs - signalDueAtMs >= UNMOVED_MS;
}

const ofUsersPods: Rule = ({ terminations, lint }) => {
  const deaf = terminations.filter(showedNoSign);
  if (deaf.length === 0) return undefined;
  const seen = `The server showed no sign of SIGTERM: ${share(deaf, terminations)} still listened when SIGKILL came.`;
  const shell = lint.find(({ id }) => id === "shell-as-pid1");
  return {
    message: shell ? `${seen} ${shell.message}` : seen,
    fix:
      shell?.fix ??
      "Make the server PID 1, with exec in any script that starts it, and have it handle SIGTERM. If it does, and only waits too long, raise the grace period.",
  };
};

export const signalIgnored: Rule = (evidence) => {
  const { app, settings, terminations } = evidence;
  if (app === "user") return ofUsersPods(evidence);
  const deaf = terminations.filter(missedSignal);
  if (deaf.length === 0) return undefined;
  const seen = `The server never saw SIGTERM, by the logs of ${share(deaf, terminations)}`;
  const execForm = 'command: ["node", "server.js"]';
  if (settings.pid1 === "shell")
    return { message: `${seen}: PID 1 is \`sh -c\`, which does not pass it on.`, fix: execForm };
  if (settings.pid1 === "npm") {
    return { message: `${seen}: PID 1 is npm, which signals only its shell and then exits.`, fix: execForm };
  }
  if (deaf.some(({ hasHandler }) => hasHandler)) {
    return {
      message: `${seen}, though it has a handler.`,
      fix: `Make the server PID 1, and leave STOPSIGNAL alone: ${execForm}`,
    };
  }
  return {
    message: `${seen}: it has no handler, and PID 1 ignores a signal that it has no handler for.`,
    fix: 'Handle it, and drain there: process.on("SIGTERM", …)',
  };
};
