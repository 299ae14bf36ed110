import type { Cluster } from "../cluster/cluster.js";
import type { Context } from "../cluster/context.js";
import { EXIT } from "../errors.js";
import type { ClusterFlags } from "../plan/options/cluster.js";
import type { Patcher } from "../plan/own-service/vary.js";
import { planRun, type Overrides, type Plan } from "../plan/plan.js";
import { agreeToOwnEngine } from "../provision/engine/consent.js";
import type { RunFile } from "../record/run-file.js";
import { leftOutNotes } from "../report/content/run-notes.js";
import { renderJson } from "../report/json.js";
import { dryRunOf, notesOf, renderDryRun } from "../report/plan.js";
import { fitToNodes } from "./fit-to-nodes.js";
import { interruptibly } from "./interruptibly.js";
import { perform, type PerformFlags } from "./perform.js";

export interface RunFlags
  extends ClusterFlags, PerformFlags, Omit<Overrides, "variants" | "disruptions" | "vias" | "connections"> {
  variant?: string[];
  disruption?: string[];
  via?: string[];
  connection?: string[];
  yes?: boolean;
  dryRun?: boolean;
}

// Planning reads stdin, and so runs where Ctrl-C still ends the process. Only a patch may have to fetch a tool.
const patcher: Patcher = (object, patch) =>
  interruptibly(async (context) =>
    (await import("../workloads/sample/patch.js")).createPatcher(context)(object, patch),
  );

export function overridesOf<Flags extends RunFlags>(flags: Flags): Flags & Overrides & { patcher: Patcher } {
  const { variant: variants, disruption: disruptions, via: vias, connection: connections } = flags;
  return { ...flags, variants, disruptions, vias, connections, cluster: flags, patcher };
}

/** Says what a copy is made of. Returns the user's cluster, where the flags name one and they have agreed. */
export async function prepareCluster(plan: Plan, flags: RunFlags, context: Context): Promise<Cluster | undefined> {
  for (const note of [...notesOf(plan), ...leftOutNotes(plan)]) context.note(note);
  if (flags.yes) agreeToOwnEngine();
  return flags.context === undefined ? undefined : (await import("./consent.js")).borrowFor(plan, flags, context);
}

/** For the commands that deploy what they test. */
export async function deployAndRun(whole: Plan, flags: RunFlags, command: RunFile["command"]): Promise<number> {
  return interruptibly(async (context, progress) => {
    const { plan, nodeImage } = await fitToNodes(whole, flags, context);
    if (flags.dryRun) {
      const { leftOut } = plan;
      for (const note of leftOutNotes(plan)) context.note(note);
      process.stdout.write(flags.json ? renderJson({ ...dryRunOf(plan), leftOut }) : renderDryRun(plan));
      return EXIT.expected;
    }
    const borrowed = await prepareCluster(plan, flags, context);
    return perform(plan, { flags: { ...flags, nodeImage }, command, borrowed, context, progress });
  });
}

export async function run(sources: string[], flags: RunFlags, flagsToRepeat: string[]): Promise<number> {
  return deployAndRun(await planRun(sources, overridesOf(flags)), flags, { sources, flags: flagsToRepeat });
}
