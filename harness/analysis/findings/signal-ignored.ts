import { adviceOnly, type Fix } from "../../model/fixes/fix.js";
import { share, type Rule } from "./evidence.js";
import { missedSignal, showedNoSign } from "./missed-signal.js";
import { handlerFix, serverFix } from "./remedy.js";

const EXEC_FORM = { where: "in the container", code: 'command: ["node", "server.js"]' };

const ofUsersPods: Rule = ({ terminations, trial }) => {
  const ignoring = terminations.filter(showedNoSign);
  if (ignoring.length === 0) return undefined;
  const seen = `The server showed no sign of SIGTERM: ${share(ignoring, terminations)} still listened when SIGKILL came.`;
  const shell = trial.workload?.lint.find(({ id }) => id === "shell-as-pid1");
  return {
    message: shell ? `${seen} ${shell.message}` : seen,
    fix: adviceOnly(
      shell?.fix.replace(/\.$/, "") ??
        "Make the server PID 1, with exec in any script that starts it, and have it handle SIGTERM. If it does, and only waits too long, raise the grace period",
    ),
  };
};

export const signalIgnored: Rule = (evidence) => {
  const { app, settings, terminations } = evidence;
  if (app === "user") return ofUsersPods(evidence);
  const ignoring = terminations.filter(missedSignal);
  if (ignoring.length === 0) return undefined;
  const seen = `The server never saw SIGTERM, by the logs of ${share(ignoring, terminations)}`;
  const execForm = (advice: string): Fix => serverFix(advice, [EXEC_FORM], evidence);
  const fix = execForm("Make the server PID 1");
  if (settings.pid1 === "shell") return { message: `${seen}: PID 1 is \`sh -c\`, which does not pass it on.`, fix };
  if (settings.pid1 === "npm") {
    return { message: `${seen}: PID 1 is npm, which signals only its shell and then exits.`, fix };
  }
  if (ignoring.some(({ hasHandler }) => hasHandler)) {
    return {
      message: `${seen}, though it has a handler.`,
      fix: execForm("Make the server PID 1, and leave STOPSIGNAL alone"),
    };
  }
  return {
    message: `${seen}: it has no handler, and PID 1 ignores a signal that it has no handler for.`,
    fix: handlerFix(evidence),
  };
};
