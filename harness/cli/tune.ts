import { join } from "node:path";
import { quote } from "shell-quote";
import { judgeRun } from "../analysis/run.js";
import { renderTune } from "../report/tune.js";
import { renderJson, writeReport } from "../report/write.js";
import { planTune, type TuneWish } from "../tune/plan.js";
import { resultOf } from "../tune/result.js";
import { interruptibly } from "./interruptibly.js";
import { recordAndReport } from "./perform.js";
import { overridesOf, prepareVenue, type RunFlags } from "./run.js";
import { terminalStyle } from "./terminal-style.js";

export interface TuneFlags extends RunFlags, Omit<TuneWish, "manifests" | keyof RunFlags> {
  filename: string[];
}

export async function tune(flags: TuneFlags, flagsToRepeat: string[]): Promise<number> {
  // Only the later trials have patches, and they are planned while the run holds the cluster.
  const overrides = overridesOf(flags);
  let { patcher } = overrides;
  const tuning = await planTune({ ...overrides, manifests: flags.filename, patcher: (...args) => patcher(...args) });
  const { plan } = tuning;

  return interruptibly(async (context, progress) => {
    if (flags.context !== undefined) progress.note("tune goes on to run up to 6 more trials like these first ones.");
    const borrowed = await prepareVenue(plan, flags, context);
    patcher = (await import("../workload/patch.js")).createPatcher(context);
    const { out, result: run } = await recordAndReport(plan, {
      ...{ flags, borrowed, context, progress },
      command: { name: "tune", sources: [], flags: flagsToRepeat },
      moreTrials: async (recordFolder) => tuning.next((await judgeRun(recordFolder)).result),
    });

    const result = resultOf(tuning, run);
    await writeReport(out, "tune.json", renderJson(result));
    if (result.patch !== null) await writeReport(out, "patch.yaml", result.patch);
    const apply = quote([
      "kubectl",
      "patch",
      plan.trials[0]?.workload?.name ?? "",
      "--patch-file",
      join(out, "patch.yaml"),
    ]);
    const usage =
      result.patch === null ? [] : ["List it under `patches:` in your kustomization.yaml, or apply it:", apply];
    if (flags.json) process.stdout.write(renderJson(result));
    else if (run.cluster) process.stdout.write(renderTune(result, usage, terminalStyle()));
    progress.note(`Written to ${out}: open report.html`);
    return result.exitCode;
  });
}
