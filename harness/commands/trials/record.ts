import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { retriesOf } from "../../analysis/attempts.js";
import { judgeRun } from "../../analysis/run.js";
import { InputError, messageOf } from "../../basics/errors.js";
import type { Context } from "../../cluster/host/context.js";
import { COMMANDS, type OptionsOf } from "../../options/commands.js";
import { flagsToRepeat } from "../../options/trial-command.js";
import type { Plan } from "../../plan/plan.js";
import { removePatches, removeTunedPatch, withFreePatchNames } from "../../report/patch-files.js";
import { defaultFolder, writeReports } from "../../report/write.js";
import type { RecordingOptions } from "../../run/run.js";
import type { Events } from "../events.js";
import { judgeInLittleMemory } from "../judge.js";
import { againstLastGreen, type StoredRun } from "./last-green.js";
import { writePrivatePatches } from "./private-patches.js";

export type { StoredRun };

export interface RunSetup extends Pick<RecordingOptions, "borrowed" | "moreTrials"> {
  command: Omit<NonNullable<RecordingOptions["command"]>, "flags">;
  /** Set where planning has chosen the image. It is not among the flags that repeat a trial. */
  nodeImage?: RecordingOptions["nodeImage"];
  options: OptionsOf<"run">;
  context: Context;
  events: Events;
}

const nameOf = ({ trials: [first], claims }: Plan): string =>
  first && !first.isListed ? first.scenario : claims.length > 0 ? "claims" : "services";

/** Does `recordAndReport`, and tells the caller the verdicts and where the reports are. */
export async function runPlan(plan: Plan, setup: RunSetup): Promise<StoredRun> {
  const { options, context, events } = setup;
  const { lastGreen, out = defaultFolder(nameOf(plan)) } = options;
  const makeRun = (): Promise<StoredRun> => recordAndReport(plan, setup);
  const stored = await (lastGreen === undefined
    ? makeRun()
    : againstLastGreen({ lastGreen, out, signal: context.signal, events }, makeRun));
  if (lastGreen === undefined) events.judged?.(stored.result, stored.folder);
  events.note(`Written to ${stored.folder}: open report.html`);
  return stored;
}

/** Runs a plan, judges its record, and writes the reports beside it. */
export async function recordAndReport(plan: Plan, { options, context, events, ...rest }: RunSetup): Promise<StoredRun> {
  const folder = claimFolder(options.out, nameOf(plan));
  await Promise.all([removePatches(folder), removeTunedPatch(folder)]);
  const recordFolder = join(folder, "record");
  const { includeLogs, probeNamespace, probeLabels, probeNodeSelector } = options;
  const images = Object.entries({
    node: options.probeImage,
    nginx: options.probeNginxImage,
    k6: options.k6Image,
    traefik: options.traefikImage,
  });
  const recording: RecordingOptions = {
    ...rest,
    recordFolder,
    command: { ...rest.command, flags: flagsToRepeat(COMMANDS[rest.command.name ?? "run"].options, options) },
    nodeImage: rest.nodeImage ?? options.nodeImage,
    likeNamespace: options.likeNamespace,
    k6Binary: options.k6Binary,
    progress: events,
    toRetry: options.retryInconclusive ? async () => retriesOf((await judgeRun(recordFolder)).result) : undefined,
    sharing: { includeLogs, onLeftOut: events.onLeftOut },
    parallel: options.serial ? 1 : (options.parallel ?? null),
    placement: { namespace: probeNamespace, labels: probeLabels, nodeSelector: probeNodeSelector },
    images: Object.fromEntries(images.filter(([, image]) => image !== undefined)),
  };
  await (await import("../../run/run.js")).recordRun(plan, recording, context);

  const judged = await withFreePatchNames(folder, await judgeInLittleMemory(recordFolder, { includeLogs }));
  const { result } = judged;
  await writeReports(folder, judged);
  if (rest.command.name !== "tune") await writePrivatePatches(plan, judged, events);
  if (result.ending?.kind === "broke-off") events.note(result.ending.message);
  return { folder, result };
}

/** Creates the run's `record/`. No other run can then use the folder, so a stored run is never written over. */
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
