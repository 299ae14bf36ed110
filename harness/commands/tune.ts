import { join } from "node:path";
import { quote } from "shell-quote";
import { PATCH_FILE } from "../analysis/patch/patches.js";
import { judgeRun } from "../analysis/run.js";
import type { OptionsOf } from "../options/commands.js";
import { renderJson } from "../report/json.js";
import { TUNE_FILE } from "../report/patch-files.js";
import type { Planned } from "../report/plan.js";
import { writePrivately, writeReport } from "../report/write.js";
import { planTune, type Tuning } from "../tune/plan.js";
import { answerOf, resultOf, withoutSecrets, type TuneResult } from "../tune/result.js";
import type { Events } from "./events.js";
import { interruptibly } from "./process/interruptibly.js";
import { overridesOf, prepareCluster } from "./trials/deploy.js";
import { dryRun } from "./trials/dry-run.js";
import { recordAndReport, type StoredRun } from "./trials/record.js";

export interface Tuned extends StoredRun {
  answer: TuneResult;
  /** How to apply the patch. It is empty if there is no patch. */
  usage: string[];
}

const MORE_TRIALS = "tune goes on to run up to 6 more trials like these first ones.";

function usageOf({ plan, namespace }: Tuning, { context }: OptionsOf<"tune">, file: string): string[] {
  const name = plan.trials[0]?.workload?.name ?? "";
  if (name.startsWith("rollout/"))
    return [
      `kubectl cannot merge a patch into ${name}. Copy its changes into the Rollout's pod template by hand:`,
      file,
    ];
  const where = [...(context ? ["--context", context] : []), ...(namespace ? ["-n", namespace] : [])];
  return [
    `List it under \`patches:\` in your kustomization.yaml, or apply it${context && namespace ? "" : " with the context and the namespace of your workload"}:`,
    quote(["kubectl", ...where, "patch", name, "--patch-file", file]),
  ];
}

export async function tune(options: OptionsOf<"tune">, events: Events): Promise<Tuned | Planned> {
  // Only the later trials have patches, and they are planned while the run holds the cluster.
  const overrides = overridesOf(options, events);
  let { patcher } = overrides;
  const tuning = await planTune({ ...overrides, manifests: options.filename, patcher: (...args) => patcher(...args) });
  const { plan } = tuning;
  if (options.dryRun) return { ...(await dryRun(plan, options)), more: MORE_TRIALS };

  return interruptibly(events, async (context) => {
    if (options.context !== undefined) events.note(MORE_TRIALS);
    const borrowed = await prepareCluster(plan, options, context, events);
    patcher = (await import("../workloads/sample/patch.js")).createPatcher(context);
    const { folder, result } = await recordAndReport(plan, {
      options,
      borrowed,
      context,
      events,
      command: { name: "tune", sources: [] },
      async moreTrials(recordFolder) {
        const soFar = (await judgeRun(recordFolder)).result;
        const trials = await tuning.next(soFar);
        const conclusion = tuning.conclusion();
        if (!conclusion) return trials;
        const { patch } = withoutSecrets(resultOf(tuning, soFar), plan.inputs.secrets);
        return { ...answerOf(conclusion, tuning.goal), ...(patch !== null && { patch }) };
      },
    });

    const whole = resultOf(tuning, result);
    const answer = withoutSecrets(whole, plan.inputs.secrets);
    let file = join(folder, PATCH_FILE);
    if (whole.patch !== null && whole.patch !== answer.patch) {
      file = await writePrivately(PATCH_FILE, whole.patch);
      events.note(`The patch holds a secret, and so is written to ${file}`);
    } else if (whole.patch !== null) await writeReport(folder, PATCH_FILE, whole.patch);
    await writeReport(folder, TUNE_FILE, renderJson(answer));
    return { folder, result, answer, usage: answer.patch === null ? [] : usageOf(tuning, options, file) };
  });
}
