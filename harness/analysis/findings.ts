import type { FindingId, Settings } from "../scenario/trial.js";
import type { Finding } from "./result.js";
import type { Termination } from "./terminations.js";
import { plural, seconds } from "./wording.js";

const SIGKILL_EXIT_CODE = 137;

/** These fail a trial even when it lost no request. */
export const BLOCKING: readonly FindingId[] = ["sigkill", "hook-failed", "rollout-stalled"];

/** What happened in a trial, less whatever an overload could explain. */
export interface Evidence {
  settings: Settings;
  terminations: Termination[];
  /** Why the rollout stalled, if it did. */
  stall: string | undefined;
}

type Rule = (evidence: Evidence) => Omit<Finding, "id" | "severity"> | undefined;

const wasKilled = ({ exits }: Termination): boolean => exits?.some(({ code }) => code === SIGKILL_EXIT_CODE) ?? false;

// A process with no handler that is not PID 1 also logs no signal, but it dies of it.
const missedSignal = (termination: Termination): boolean =>
  termination.exits !== undefined &&
  termination.logIsWhole &&
  termination.signalAtMs === undefined &&
  (termination.hasHandler || wasKilled(termination));

function share(some: Termination[], all: Termination[]): string {
  return `${some.length} of ${plural(all.length, "pod")}`;
}

const signalIgnored: Rule = ({ settings, terminations }) => {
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

const sigkill: Rule = ({ settings, terminations }) => {
  const killed = terminations.filter(wasKilled);
  const [first] = killed;
  if (!first) return undefined;
  const count = `${share(killed, terminations)} got SIGKILL (exit 137)`;
  if (killed.some(({ exits }) => exits?.some(({ reason }) => reason === "OOMKilled"))) {
    return { message: `${count}, out of memory while stopping.`, fix: "Raise resources.limits.memory." };
  }
  const graceSeconds = first.graceSeconds ?? settings.graceSeconds;
  const message = `${count} when the grace period of ${graceSeconds} s had run out`;
  if (first.signalAtMs === undefined) {
    return { message: `${message}.`, fix: "Get SIGTERM to the server. A longer grace period only delays the kill." };
  }
  const signalAfterMs = Math.max(0, first.signalAtMs - first.fromMs);
  // A second's allowance, since we see a deletion a little after the kubelet does.
  if (settings.preStop && signalAfterMs >= (graceSeconds - 1) * 1000) {
    return {
      message: `${message}: the preStop hook spent it, and SIGTERM came only after ${seconds(signalAfterMs)}.`,
      fix: "Shorten the hook, or raise terminationGracePeriodSeconds above the hook's time plus the drain's.",
    };
  }
  if (settings.onSignal === "close") {
    return {
      message: `${message}: close() waits for kept-alive connections, and busy ones never end.`,
      fix: 'After SIGTERM, end them: response.setHeader("connection", "close")',
    };
  }
  return {
    message: `${message}, with the server still draining.`,
    fix: "Raise terminationGracePeriodSeconds above the hook's time plus the drain's.",
  };
};

const hookFailed: Rule = ({ settings: { preStop }, terminations }) => {
  const failed = terminations.filter((termination) => termination.hookFailed);
  if (failed.length === 0) return undefined;
  const hook = preStop && "exec" in preStop ? ` \`${preStop.exec.join(" ")}\`` : "";
  return {
    message: `The preStop hook${hook} failed in ${share(failed, terminations)}, by the kubelet's FailedPreStopHook events.`,
    fix: "Check that the hook can run in the image and ends in time. To wait, this needs no program: preStop: { sleep: { seconds: 5 } }",
  };
};

const rolloutStalled: Rule = ({ stall }) =>
  stall === undefined
    ? undefined
    : {
        message: `The rollout did not finish. ${stall}`,
        fix: "Let a new pod get ready while the old ones still run, or allow maxUnavailable: 1.",
      };

// The root cause comes before what follows from it.
const RULES: Record<FindingId, Rule> = {
  "signal-ignored": signalIgnored,
  sigkill,
  "hook-failed": hookFailed,
  "rollout-stalled": rolloutStalled,
};

export function findingsOf(evidence: Evidence): Finding[] {
  return Object.entries(RULES).flatMap(([id, rule]) => {
    const finding = rule(evidence);
    return finding ? [{ id: id as FindingId, severity: "error", ...finding }] : [];
  });
}
