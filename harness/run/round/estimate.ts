/** How long a plan takes on a running cluster. docs/verify.md gives the method. */
import { stepsOf, type Step } from "../../model/disruptions.js";
import { signalTimeOf } from "../../model/hook-time.js";
import type { Estimate } from "../../model/run-facts.js";
import type { Trial } from "../../model/trial.js";
import { planRounds, type Attempt, type Machine } from "./plan-rounds.js";

// These were measured on 2 cores.
const ROUND_SECONDS = 9;
const REPEAT_SECONDS = 4;
const POD_START_SECONDS = 2.5;
const NODE_SECONDS: Partial<Record<Step, number>> = { drain: 4, poweroff: 15, "power-cut": 65 };
const TURN_SECONDS = 0.7;

function stepSeconds(step: Step, { settings, traffic }: Trial, stopSeconds: number): number {
  const isOfAll = step === "rollout" || step === "upgrade" || step === "rollback";
  const starting = POD_START_SECONDS * (isOfAll ? settings.replicas : 1);
  return starting + (NODE_SECONDS[step] ?? 0) + Math.max(stopSeconds, traffic.lag?.routeSeconds ?? 0);
}

function roundSeconds(trials: Trial[], stopSecondsOf: (trial: Trial) => number): number {
  const repeatSeconds = (trial: Trial): number =>
    stepsOf(trial.disruption).reduce(
      (sum, step) => sum + trial.traffic.baselineSeconds + stepSeconds(step, trial, stopSecondsOf(trial)),
      REPEAT_SECONDS,
    );
  const repeats = Math.max(...trials.map(({ repeat }) => repeat));
  return ROUND_SECONDS + repeats * (Math.max(...trials.map(repeatSeconds)) + TURN_SECONDS * (trials.length - 1));
}

export function estimateOf(trials: Attempt[], machine: Machine, parallel: number | null): Estimate {
  const rounds = planRounds(trials, machine, parallel).map((round) =>
    trials.filter(({ id }) => round.trials.some((planned) => planned.id === id)),
  );
  const total = (stopSecondsOf: (trial: Trial) => number): number =>
    Math.round(rounds.reduce((sum, round) => sum + roundSeconds(round, stopSecondsOf), 0));
  const promptly = ({ settings }: Trial): number =>
    Math.min(settings.graceSeconds, signalTimeOf(settings).signalMs / 1000 + settings.lameDuckSeconds + 1);
  return {
    rounds: rounds.length,
    seconds: total(promptly),
    mostSeconds: total(({ settings }) => settings.graceSeconds),
  };
}
