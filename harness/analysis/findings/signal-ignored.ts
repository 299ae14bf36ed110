import { END_WITH_SERVER } from "../../manifests/lint/shell.js";
import { changedLists, servesBeforeLast, withExec } from "../../manifests/start-words.js";
import { adviceOnly, inManifest, type Fix, type FixChange } from "../../model/fixes/fix.js";
import type { LintFinding } from "../../model/lint-finding.js";
import type { Outline } from "../../model/trial.js";
import { share, type Evidence, type Rule } from "./evidence.js";
import { missedSignal, showedNoSign } from "./missed-signal.js";
import { podChanges } from "./pod-changes.js";
import { handlerFix, serverFix } from "./remedy.js";
import { knownServerFix } from "./server/fix.js";

const EXEC_FORM = { where: "in the container", code: 'command: ["node", "server.js"]' };

// The record has only the text of a lint finding. This fix is the one that needs nothing but the word `exec`.
const PUT_EXEC = /^Put exec before/;
const SWALLOWS_SIGNALS = /^((ba|a|da|k|z)?sh|npm|npx|yarn|pnpm)\b/;
const LONGEST_LINE = 160;

function execChange({ command, argsFrom }: Outline): FixChange | undefined {
  const words = withExec(command);
  const [changed] = Object.entries(changedLists(command, argsFrom, words ?? command));
  if (!changed) return undefined;
  const code = `${changed[0]}: [${changed[1].map((word) => JSON.stringify(word)).join(", ")}]`;
  return code.length <= LONGEST_LINE
    ? inManifest("in the container", code, { kind: "exec" })
    : inManifest("in the container's script, before its last program", "exec", { kind: "exec" });
}

const afterShell = (advice: string, exec: FixChange | undefined, known: Fix): Fix => ({
  advice: `${advice}. ${known.advice}`,
  changes: [...(exec ? [exec] : []), ...known.changes],
  asksForMore: !exec,
});

/** Where only the image has the command, the pod's processes show what PID 1 is. */
function ofImage(seen: string, evidence: Evidence): ReturnType<Rule> {
  const { pid1 = "", programs = [] } = evidence.serving ?? {};
  const known = knownServerFix(evidence);
  const message = pid1 ? `${seen} PID 1 is \`${pid1}\`.` : seen;
  if (programs.length > 1 && SWALLOWS_SIGNALS.test(pid1)) {
    const advice =
      "Make the server PID 1: start it with exec in a script, and with the JSON form of CMD in a Dockerfile";
    return { message, fix: known ? afterShell(advice, undefined, known) : adviceOnly(advice) };
  }
  const advice =
    "Make the server PID 1, with exec in any script that starts it, and have it handle SIGTERM. If it does, and only waits too long, raise the grace period";
  return { message, fix: (programs.length === 1 ? known : undefined) ?? adviceOnly(advice) };
}

/** `isServing` says whether the finding is about the container that serves. */
function shellFix(finding: LintFinding, isServing: boolean, evidence: Evidence): Fix {
  const outline = evidence.trial.workload?.outline;
  const endsWithOther = isServing && servesBeforeLast(outline?.command ?? [], evidence.serving?.programs ?? []);
  const fix = endsWithOther ? END_WITH_SERVER : finding.fix;
  const exec = outline && isServing && PUT_EXEC.test(fix) ? execChange(outline) : undefined;
  const [advice, ofPod] = [fix.replace(/\.$/, ""), podChanges(evidence)];
  const known = isServing ? knownServerFix(evidence) : undefined;
  if (known) return afterShell(advice, exec, known);
  if (exec) return { advice, changes: [exec, ...ofPod] };
  if (ofPod.length === 0) return adviceOnly(advice);
  return { advice: `${advice}. Then give it time`, changes: ofPod, asksForMore: true };
}

const ofUsersPods: Rule = (evidence) => {
  const { terminations, trial } = evidence;
  const ignoring = terminations.filter(showedNoSign);
  if (ignoring.length === 0) return undefined;
  const seen = `The server showed no sign of SIGTERM: ${share(ignoring, terminations)} still listened when SIGKILL came.`;
  const { lint = [], outline } = trial.workload ?? {};
  const shells = lint.filter(({ id }) => id === "shell-as-pid1");
  const serving = outline?.containers[outline.serving]?.name;
  const own = shells.find(({ message }) => message.startsWith(`Container ${serving} `));
  const shell = own ?? shells[0];
  if (shell) return { message: `${seen} ${shell.message}`, fix: shellFix(shell, shell === own, evidence) };
  return ofImage(seen, evidence);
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
