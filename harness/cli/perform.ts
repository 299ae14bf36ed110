import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { retriesOf } from "../analysis/attempts.js";
import { judgeRun } from "../analysis/run.js";
import type { Cluster } from "../cluster/cluster.js";
import type { Context } from "../cluster/context.js";
import type { NodeImageName } from "../cluster/images.js";
import { InputError, messageOf } from "../errors.js";
import type { RunResult } from "../model/result.js";
import type { Plan } from "../plan/plan.js";
import type { RunFile } from "../record/run-file.js";
import { renderJson } from "../report/json.js";
import { renderTerminal } from "../report/terminal.js";
import { defaultFolder, writeReports } from "../report/write.js";
import type { Progress } from "../run/progress.js";
import type { RecordingOptions } from "../run/run.js";
import { judgeInLittleMemory } from "./judge.js";
import { sharingFor } from "./sharing.js";
import { terminalStyle } from "./terminal-style.js";

export interface PerformFlags {
  out?: string;
  json?: boolean;
  includeLogs?: boolean;
  parallel?: number;
  serial?: boolean;
  retryInconclusive?: boolean;
  nodeImage?: NodeImageName;
  likeNamespace?: string;
  probeNamespace?: string;
  probeLabels?: Record<string, string>;
  probeNodeSelector?: Record<string, string>;
  probeImage?: string;
  probeNginxImage?: string;
  k6Image?: string;
  k6Binary?: string;
}

interface Performance {
  flags: PerformFlags;
  command: RunFile["command"];
  borrowed: Cluster | undefined;
  context: Context;
  progress: Progress;
  moreTrials?: RecordingOptions["moreTrials"];
}

/** Runs a plan, judges its record and prints the result. Returns the exit code. */
export async function perform(plan: Plan, performance: Performance): Promise<number> {
  const { out, result } = await recordAndReport(plan, performance);
  // With no cluster there are no counts, and a table would only bury the reason.
  if (performance.flags.json) process.stdout.write(renderJson(result));
  else if (result.cluster) process.stdout.write(renderTerminal(result, terminalStyle()));
  performance.progress.note(`Written to ${out}: open report.html`);
  return result.exitCode;
}

/** Runs a plan, and writes its record and its reports to `out`. */
export async function recordAndReport(
  plan: Plan,
  { flags, command, borrowed, context, progress, moreTrials }: Performance,
): Promise<{ out: string; result: RunResult }> {
  const out = claimFolder(flags.out, plan.trials[0]?.scenario ?? "claims");
  const recordFolder = join(out, "record");
  const { nodeImage, likeNamespace, k6Binary } = flags;
  const images = Object.entries({ node: flags.probeImage, nginx: flags.probeNginxImage, k6: flags.k6Image });
  const options = {
    ...{ recordFolder, command, borrowed, nodeImage, likeNamespace, k6Binary, progress, moreTrials },
    toRetry: flags.retryInconclusive ? async () => retriesOf((await judgeRun(recordFolder)).result) : undefined,
    sharing: sharingFor(flags, progress),
    parallel: flags.serial ? 1 : (flags.parallel ?? null),
    placement: { namespace: flags.probeNamespace, labels: flags.probeLabels, nodeSelector: flags.probeNodeSelector },
    images: Object.fromEntries(images.filter(([, image]) => image !== undefined)),
  };
  await (await import("../run/run.js")).recordRun(plan, options, context);

  const judged = await judgeInLittleMemory(recordFolder, flags);
  const { result } = judged;
  await writeReports(out, judged);
  if (result.ending?.kind === "broke-off") progress.note(result.ending.message);
  return { out, result };
}

/** Makes the run's `record/`, which no other run can then have: a stored run is never written over. */
function claimFolder(wanted: string | undefined, scenario: string): string {
  for (let attempt = 1; ; attempt++) {
    const out = wanted ?? defaultFolder(`${scenario}${attempt > 1 ? `-${attempt}` : ""}`);
    try {
      mkdirSync(out, { recursive: true });
      if (mkdirSync(join(out, "record"), { recursive: true }) !== undefined) return out;
    } catch (error) {
      throw new InputError([`Cannot write the run to ${out}: ${messageOf(error)}. Name another folder with --out.`]);
    }
    if (wanted !== undefined)
      throw new InputError([`--out: ${out} already holds a run. Remove it, or name another folder.`]);
  }
}
