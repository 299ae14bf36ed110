import { parse, stringify } from "yaml";
import { EXIT } from "../basics/errors.js";
import { describeLag } from "../model/describe-lag.js";
import { lossesOf } from "../model/losses.js";
import type { Finding, RunResult, TrialResult } from "../model/result.js";
import type { TuneAnswer } from "../model/run-facts.js";
import { nameOfStream } from "../model/streams.js";
import type { Stream } from "../model/trial.js";
import { redactorFor } from "../secrets/redact.js";
import { counted, seconds } from "../text/quantities.js";
import { drainBudgetOf, type Goal } from "./measure.js";
import type { Tuning } from "./plan.js";
import { findingOf, type Conclusion, type Confirmed, type Unconfirmed } from "./search.js";
import type { Setting } from "./setting.js";

interface Counts {
  sent: number;
  lost: number;
}

/** The shape of `tune.json`. A program that follows docs/tune.md must keep working. */
export interface TuneResult {
  outcome: Conclusion["outcome"];
  exitCode: number;
  recommendation: Setting | null;
  /** YAML. */
  patch: string | null;
  reason: string;
  current: Setting;
  measured: { routeLagMs: number; drainMs: number | null } | null;
  /** The margin over the shortest wait that lost nothing, and the margin over the wait plus the drain. */
  margins: { preStopSeconds: number; graceSeconds: number } | null;
  /** `after` is from the confirmation, and null with no recommendation. */
  paths: (Stream & { before: Counts; after: Counts | null })[];
  /** The findings that no setting fixes. */
  remaining: Finding[];
  /** The conditions under which the numbers hold. */
  notes: string[];
  /** The ids of two of `trials`. */
  before: string | null;
  after: string | null;
  trials: TrialResult[];
}

const EXIT_CODES: Record<Conclusion["outcome"], number> = {
  fixed: EXIT.expected,
  partial: EXIT.unexpected,
  "no-fix": EXIT.unexpected,
  inconclusive: EXIT.inconclusive,
};

/** What the record keeps of a conclusion. */
export function answerOf(conclusion: Conclusion, goal: Goal): TuneAnswer {
  const exitCode = EXIT_CODES[conclusion.outcome];
  if ("after" in conclusion) return { exitCode, reason: whyThis(conclusion, goal) };
  const reason = conclusion.outcome === "no-fix" ? whyNoFix(conclusion, goal) : whyInconclusive(conclusion.because);
  return { exitCode, reason };
}

const UNFINISHED = { exitCode: EXIT.inconclusive, reason: "The run ended before anything was confirmed." };

export function resultOf(tuning: Pick<Tuning, "goal" | "conclusion" | "patchFor">, run: RunResult): TuneResult {
  const { goal } = tuning;
  const { preStopSeconds, graceSeconds, minReadySeconds } = goal.start;
  const conclusion = tuning.conclusion();
  const { exitCode, reason } = conclusion ? answerOf(conclusion, goal) : UNFINISHED;
  const confirmed = conclusion && "after" in conclusion ? conclusion : null;
  const lastTrial = conclusion?.outcome === "no-fix" ? conclusion.because : confirmed?.after;
  return {
    outcome: conclusion?.outcome ?? "inconclusive",
    exitCode: run.complete ? exitCode : run.exitCode,
    recommendation: confirmed && confirmed.setting,
    patch: confirmed && stringify(tuning.patchFor(confirmed.setting, run)),
    reason,
    current: { preStopSeconds, graceSeconds, minReadySeconds },
    measured: confirmed && { routeLagMs: confirmed.measures.routeLagMs, drainMs: confirmed.measures.drainMs },
    margins: confirmed && marginsOf(confirmed, goal),
    paths: conclusion ? pathsOf(conclusion.before, confirmed?.after) : [],
    remaining: lastTrial?.findings ?? [],
    notes: confirmed ? notesOn(confirmed, goal, run) : [],
    before: conclusion?.before.id ?? null,
    after: confirmed && confirmed.after.id,
    trials: run.trials,
  };
}

function marginsOf({ setting, shortestSeconds, measures }: Confirmed, goal: Goal): TuneResult["margins"] {
  return {
    preStopSeconds: setting.preStopSeconds - shortestSeconds,
    graceSeconds: setting.graceSeconds - setting.preStopSeconds - drainBudgetOf(measures, goal).seconds,
  };
}

/** Redacts the patch, because it includes the user's own hook, which can hold a credential. */
export function withoutSecrets(result: TuneResult, secrets: string[]): TuneResult {
  const redact = redactorFor(secrets);
  // Only commands are redacted, since a Secret often has the name of the workload among its values.
  const inCommands = (key: unknown, value: unknown): unknown =>
    key === "command" && Array.isArray(value) ? redact.words(value.map(String)) : value;
  const patch = result.patch && stringify(parse(result.patch), inCommands);
  if (patch === result.patch) return result;
  const note = "Your hook seems to hold a secret. The whole patch is in a file of its own, outside the run's folder.";
  return { ...result, patch, notes: [...result.notes, note] };
}

function pathsOf(before: TrialResult, after: TrialResult | undefined): TuneResult["paths"] {
  const countsOf = ({ streams }: TrialResult, index: number): Counts => {
    const { sent, lost } = lossesOf(streams.slice(index, index + 1));
    return { sent, lost };
  };
  return before.streams.map(({ via, connection, script }, index) => ({
    via,
    connection,
    script,
    before: countsOf(before, index),
    after: after ? countsOf(after, index) : null,
  }));
}

function whyThis({ outcome, setting, after }: Confirmed, { start }: Goal): string {
  const wait = setting.preStopSeconds > 0 && `${setting.preStopSeconds} s`;
  const ownHook = wait ? `your own hook after a wait of ${wait}` : "your own hook";
  const newHook = wait ? `a preStop of ${wait}` : "no preStop";
  const ready = setting.minReadySeconds === undefined ? "" : `minReadySeconds ${setting.minReadySeconds}, `;
  const lead = `With ${ready}${start.hasOwnHook ? ownHook : newHook} and a grace period of ${setting.graceSeconds} s`;
  const repeats = counted(after.repeats, "repeat");
  if (outcome === "fixed") return `${lead}, no request was lost in ${repeats}.`;
  const names = (areClean: boolean): string =>
    after.streams
      .flatMap((it) => (it.sent > 0 && (it.sent === it.ok) === areClean ? nameOfStream(it) : []))
      .join(" and ");
  const rest = names(false) ? `${names(false)} still lost requests` : "the pods still did not stop by themselves";
  return `${lead}, ${names(true)} lost nothing in ${repeats}, but ${rest}. No setting fixes that: the app has to.`;
}

function whyNoFix({ before, because: trial }: Unconfirmed, { start }: Goal): string {
  if (findingOf(trial, "signal-ignored"))
    return (
      `No preStop or grace period helps: the server did not act on SIGTERM even in a grace period of ${trial.config.graceSeconds} s. ` +
      "The signal goes to PID 1 alone, so the server has to be PID 1, or be started by something that passes it on, and has to handle it."
    );
  if (findingOf(trial, "hook-failed") && !findingOf(before, "hook-failed"))
    return "A wait is needed, and could not run: before a hook of your own, or before Kubernetes 1.30, it takes `sh` and `sleep` in the image. Add those, or wait in your hook.";
  const ids = trial.findings.map(({ id }) => id).join(", ");
  const ofHook = start.canWait ? "" : " An httpGet hook leaves no place for a wait, so its handler has to wait.";
  return `No preStop or grace period fixes what ${trial.variant} shows: ${ids}.${ofHook} Fix that, and tune again.`;
}

function whyInconclusive({ variant, inconclusiveReasons, caveats }: TrialResult): string {
  return `Nothing is recommended, since the evidence of ${variant} is incomplete. ${[...inconclusiveReasons, ...caveats][0] ?? ""}`;
}

function notesOn({ setting, after }: Confirmed, goal: Goal, { cluster }: RunResult): string[] {
  const { start, longestRequestSeconds } = goal;
  const { injectedLag, gateway, proof } = after;
  const noLag = gateway
    ? `through ${gateway.name}.`
    : "with no lag injected. A balancer in front of your cluster adds its own: give that with --route-lag.";
  const where = cluster?.context === undefined ? "drainlab's own cluster" : `the context ${cluster.context}`;
  const testedMs = proof?.longestRequestMs;
  return [
    `The numbers hold for the cluster and the lag that they were measured on: ${where} (Kubernetes ${cluster?.kubernetesVersion}), ` +
      (injectedLag ? `with a lag injected: ${describeLag(injectedLag)}.` : noLag),
    cluster?.context !== undefined &&
      "Your cluster does not show when kube-proxy drops a route, so the measured lag leaves that out. Only new connections through the Service test it.",
    setting.preStopSeconds < start.preStopSeconds &&
      `The wait is shorter than your ${start.preStopSeconds} s. Keep that if it is there for a balancer that is slower than this lag, or for long requests that the server does not finish by itself, which --slow-path tests.`,
    longestRequestSeconds === undefined &&
      "Without --longest-request the grace period is never lowered, and grows with the hook so that requests keep the time that they had.",
    longestRequestSeconds !== undefined &&
      testedMs !== undefined &&
      testedMs < longestRequestSeconds * 1000 &&
      `The grace period has room for a request of ${longestRequestSeconds} s, but nothing shows that the server finishes one: the longest in flight at the signal took ${seconds(testedMs)}. --slow-path tests yours.`,
    setting.minReadySeconds !== undefined &&
      "minReadySeconds holds back a rollout, but not a drain. In production, a readiness gate waits for the balancer itself.",
  ].filter((note) => note !== false);
}
