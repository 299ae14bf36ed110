/** Turns the search's candidates into trials of the user's workload. */
import { EXIT, messageOf, UserFacingError } from "../basics/errors.js";
import { seconds } from "../input/fields.js";
import { LIMITS } from "../input/limits.js";
import { Problems } from "../input/problems.js";
import { hasNativeSleep } from "../manifests/wait-hooks.js";
import type { DisruptionName } from "../model/disruptions.js";
import type { KubeObject } from "../model/kubernetes/objects.js";
import type { RunResult } from "../model/result.js";
import type { Trial } from "../model/trial.js";
import type { TuneOverrides } from "../plan/options/flags.js";
import { readVerify } from "../plan/own-service/verify.js";
import type { Plan } from "../plan/plan.js";
import type { Goal } from "./measure.js";
import { MIN_REPEATS, search, type Candidate, type Conclusion } from "./search.js";
import { patchFor, startOf, type Setting } from "./setting.js";

// Other disruptions give a pod no time for its hook, or leave it in the Service while the hook runs.
const TUNABLE: DisruptionName[] = ["rollout", "delete", "scale-in", "drain"];

export interface Tuning {
  goal: Goal;
  /** The plan of the first trials. */
  plan: Plan;
  /** The trials that follow those of the run so far, or none when there is a conclusion. */
  next(this: void, run: RunResult): Promise<Trial[]>;
  conclusion(): Conclusion | undefined;
  /** The workload's namespace in its manifest. */
  namespace: string | undefined;
  patchFor(setting: Setting, run: RunResult): Record<string, unknown>;
}

/** Bad input that shows only after trials have run. */
class Unpatchable extends UserFacingError {
  readonly exitCode = EXIT.inconclusive;
}

/** @throws InputError */
export async function planTune(given: TuneOverrides): Promise<Tuning> {
  const problems = new Problems();
  const time = seconds(LIMITS.shutdownSeconds, "fractional");
  const longestRequestSeconds = problems.parse("--longest-request", time, given.longestRequest);
  const { flags, trialsOf, planOf, original } = await readVerify(given, problems);
  const { repeat = MIN_REPEATS, disruptions } = flags;
  const [disruption = "rollout"] = disruptions;
  if (repeat < MIN_REPEATS) problems.about("--repeat", `tune confirms over ${MIN_REPEATS} repeats or more`);
  const advice = `tune takes one of ${TUNABLE.join(", ")}; try its patch under others with verify --patch`;
  if (disruptions.length > 1 || !TUNABLE.includes(disruption)) problems.about("--disruption", advice);
  problems.throwIfAny();

  const { workload, serving } = original as { workload: KubeObject; serving: number };
  const lag = { routeSeconds: flags.routeLag ?? 0, registerSeconds: flags.registerLag ?? 0 };
  const goal = { start: startOf(workload, serving), lag, longestRequestSeconds };
  const patchIn = (setting: Setting, { cluster }: RunResult): Record<string, unknown> =>
    patchFor(workload, serving, setting, hasNativeSleep(cluster?.kubernetesVersion ?? ""));

  async function trialsFor(candidates: Candidate[], run?: RunResult): Promise<Trial[]> {
    const trials: Trial[] = [];
    for (const { variant, about, change, repeat } of candidates) {
      const patches = run && change && "preStopSeconds" in change ? [patchIn(change, run)] : [];
      const set = patches.length === 0 && change ? { grace: change.graceSeconds } : {};
      // Candidates are meant to fail too, so only the search's conclusion decides the exit code.
      const expect: Trial["expect"] = { verdict: "any", because: [] };
      trials.push(...(await trialsOf({ variant, about, set, patches, repeat, expect, disruptions: [disruption] })));
    }
    return trials;
  }

  const steps = search(goal, repeat);
  let step = steps.next([]);
  let running = await trialsFor(step.value as Candidate[]);
  if (running.some(({ traffic }) => traffic.streams.length === 0))
    problems.about(
      "tune",
      "needs traffic to tell what loses nothing; name --port and --protocol, or bring a client with --client-command",
    );
  return {
    goal,
    plan: planOf(running),
    namespace: workload.metadata.namespace || undefined,
    patchFor: patchIn,
    conclusion: () => (step.done ? step.value : undefined),
    async next(run) {
      step = steps.next(running.flatMap(({ id }) => run.trials.filter((trial) => trial.id === id)));
      if (step.done) return [];
      running = await trialsFor(step.value, run);
      try {
        problems.throwIfAny();
      } catch (error) {
        throw new Unpatchable(messageOf(error));
      }
      return running;
    },
  };
}
