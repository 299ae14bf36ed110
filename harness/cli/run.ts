import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { NodeImageName } from "../cluster/node-image/node-image.js";
import { InputError, messageOf } from "../errors.js";
import { renderTerminal } from "../report/terminal.js";
import { renderJson, writeReports } from "../report/write.js";
import type { ClusterFlags } from "../scenario/cluster.js";
import { planRun } from "../scenario/plan.js";
import { interruptibly } from "./interruptibly.js";
import { judgeInLittleMemory } from "./judge.js";
import { terminalStyle } from "./terminal-style.js";

export interface RunFlags extends ClusterFlags {
  out?: string;
  json?: boolean;
  variant?: string[];
  disruption?: string[];
  via?: string[];
  connection?: string[];
  repeat?: number;
  rate?: number;
  maxErrors?: number;
  outOfService?: boolean;
  parallel?: number;
  serial?: boolean;
  nodeImage?: NodeImageName;
}

export async function run(sources: string[], flags: RunFlags, flagsToRepeat: string[]): Promise<number> {
  const { variant, disruption, via, connection, repeat, rate, maxErrors, outOfService } = flags;
  const overrides = { variants: variant, disruptions: disruption, vias: via, connections: connection };
  const plan = await planRun(sources, { ...overrides, repeat, rate, maxErrors, outOfService, cluster: flags });

  return interruptibly(async (context, progress) => {
    const out = claimFolder(flags.out, plan.trials[0]?.scenario ?? "claims");
    const recordFolder = join(out, "record");
    const parallel = flags.serial ? 1 : (flags.parallel ?? null);
    const command = { sources, flags: flagsToRepeat };
    const { recordRun } = await import("../run/run.js");
    await recordRun(plan, { recordFolder, command, parallel, nodeImage: flags.nodeImage, progress }, context);

    const judged = await judgeInLittleMemory(recordFolder);
    const { result } = judged;
    await writeReports(out, judged);
    if (result.ending?.kind === "broke-off") progress.note(result.ending.message);
    // With no cluster there are no counts, and a table would only bury the reason.
    if (flags.json) process.stdout.write(renderJson(result));
    else if (result.cluster) process.stdout.write(renderTerminal(result, terminalStyle()));
    progress.note(`Written to ${out}: open report.html`);
    return result.exitCode;
  });
}

/** Makes the run's `record/`, which no other run can then have: a stored run is never written over. */
function claimFolder(wanted: string | undefined, scenario: string): string {
  const time = new Date().toISOString().slice(0, 19).replaceAll(":", "-");
  for (let attempt = 1; ; attempt++) {
    const out = wanted ?? join("reports", `${time}-${scenario}${attempt > 1 ? `-${attempt}` : ""}`);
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
