import { join } from "node:path";
import { quote } from "shell-quote";
import { judgeRun } from "../analysis/run.js";
import { renderJson } from "../report/json.js";
import { renderTune } from "../report/tune.js";
import { writePrivately, writeReport } from "../report/write.js";
import { planTune, type TuneRequest, type Tuning } from "../tune/plan.js";
import { answerOf, resultOf, withoutSecrets } from "../tune/result.js";
import { interruptibly } from "./interruptibly.js";
import { recordAndReport } from "./perform.js";
import { overridesOf, prepareCluster, type RunFlags } from "./run.js";
import { terminalStyle } from "./terminal-style.js";

export interface TuneFlags extends RunFlags, Omit<TuneRequest, "manifests" | keyof RunFlags> {
  filename: string[];
}

const PATCH_FILE = "patch.yaml";

function usageOf({ plan, namespace }: Tuning, { context }: TuneFlags, file: string): string[] {
  const where = [...(context ? ["--context", context] : []), ...(namespace ? ["-n", namespace] : [])];
  return [
    `List it under \`patches:\` in your kustomization.yaml, or apply it${context && namespace ? "" : " with the context and the namespace of your workload"}:`,
    quote(["kubectl", ...where, "patch", plan.trials[0]?.workload?.name ?? "", "--patch-file", file]),
  ];
}

export async function tune(flags: TuneFlags, flagsToRepeat: string[]): Promise<number> {
  // Only the later trials have patches, and they are planned while the run holds the cluster.
  const overrides = overridesOf(flags);
  let { patcher } = overrides;
  const tuning = await planTune({ ...overrides, manifests: flags.filename, patcher: (...args) => patcher(...args) });
  const { plan } = tuning;

  return interruptibly(async (context, progress) => {
    if (flags.context !== undefined) progress.note("tune goes on to run up to 6 more trials like these first ones.");
    const borrowed = await prepareCluster(plan, flags, context);
    patcher = (await import("../workloads/sample/patch.js")).createPatcher(context);
    const { out, result: run } = await recordAndReport(plan, {
      ...{ flags, borrowed, context, progress },
      command: { name: "tune", sources: [], flags: flagsToRepeat },
      async moreTrials(recordFolder) {
        const trials = await tuning.next((await judgeRun(recordFolder)).result);
        const conclusion = tuning.conclusion();
        return conclusion ? answerOf(conclusion, tuning.goal) : trials;
      },
    });

    const whole = resultOf(tuning, run);
    const result = withoutSecrets(whole, plan.inputs.secrets);
    let file = join(out, PATCH_FILE);
    if (whole.patch !== null && whole.patch !== result.patch) {
      file = await writePrivately(PATCH_FILE, whole.patch);
      progress.note(`The patch holds a secret, and so is written to ${file}`);
    } else if (whole.patch !== null) await writeReport(out, PATCH_FILE, whole.patch);
    await writeReport(out, "tune.json", renderJson(result));
    const usage = result.patch === null ? [] : usageOf(tuning, flags, file);
    if (flags.json) process.stdout.write(renderJson(result));
    else if (run.cluster) process.stdout.write(renderTune(result, usage, terminalStyle()));
    progress.note(`Written to ${out}: open report.html`);
    return result.exitCode;
  });
}
