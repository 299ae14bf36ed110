/** Gives each variant of the user's manifests that did not pass one patch, which serves all of its trials. */
import { groupBy } from "../../basics/tally.js";
import { hasNativeSleep } from "../../manifests/wait-hooks.js";
import type { Edit } from "../../model/fixes/edit.js";
import type { Fix } from "../../model/fixes/fix.js";
import type { Patch, RunResult } from "../../model/result.js";
import type { Trial } from "../../model/trial.js";
import type { RunFile } from "../../record/run-file.js";
import type { Fixable } from "../findings/table.js";
import { changesSomething, merge } from "./merge.js";
import { textOf } from "./text.js";

export const PATCH_FILE = "patch.yaml";
export const PATCHES_FOLDER = "patches";

/** By the trial's id. */
export type Fixables = Map<string, Fixable[]>;

const OF_THE_ROLLOUT: Edit["kind"][] = ["surge", "min-ready", "replicas"];

/** An upgrade stops the old version's pods, and no patch for the new version changes how those stop. */
function forNewVersion({ fix, under }: Fixable): Fix {
  if (under !== "upgrade") return fix;
  const changes = fix.changes.filter(({ edits }) => edits?.every(({ kind }) => OF_THE_ROLLOUT.includes(kind)));
  return changes.length === fix.changes.length ? fix : { ...fix, changes, asksForMore: true };
}

/** Some file systems take two names that differ only in case for one. */
export function freeName(wanted: string, isTaken: (lowerCase: string) => boolean): string {
  for (let count = 1; ; count++) {
    const name = count === 1 ? wanted : wanted.replace(/\.yaml$/, `-${count}.yaml`);
    if (!isTaken(name.toLowerCase())) return name;
  }
}

const variantOf = ({ scenario, variant }: Trial): string => `${scenario}/${variant}`;

const fileOf = (variant: string): string =>
  `${PATCHES_FOLDER}/${variant
    .replace("/", "-")
    .replace(/^\.|[^\w.-]/g, "_")
    .slice(0, 200)}.yaml`;

/** The patch of each trial that has one, by its id. */
export function patchesOf(result: RunResult, planned: Trial[], fixables: Fixables): Map<string, Patch> {
  const notPassed = new Set(result.trials.filter(({ verdict }) => verdict !== "pass").map(({ id }) => id));
  const toMend = planned.filter(
    ({ id, workload }) => workload?.outline && notPassed.has(id) && fixables.get(id)?.length,
  );
  const variants = groupBy(toMend, variantOf);
  const isNative = hasNativeSleep(result.cluster?.kubernetesVersion ?? "");
  const [patches, taken] = [new Map<string, Patch>(), new Set<string>()];
  for (const [variant, trials] of variants) {
    const [first] = trials;
    const outline = first?.workload?.outline;
    if (!outline) continue;
    const fixes = trials.map(({ id }) => (fixables.get(id) ?? []).map(forNewVersion));
    const { parts, isEnough } = merge(fixes, { outline, settings: first.settings, isNative });
    if (!parts.some(changesSomething)) continue;
    const file = variants.size === 1 ? PATCH_FILE : freeName(fileOf(variant), (name) => taken.has(name));
    taken.add(file.toLowerCase());
    const text = textOf(parts, outline, variant, isEnough);
    for (const { id } of trials)
      patches.set(id, { file, text, isEnough, ...(outline.isVaried && { goesOnTop: true }) });
  }
  return patches;
}

/** `tune` has a patch of its own, which it has measured. */
export function withPatches(
  result: RunResult,
  run: Pick<RunFile, "trials" | "command">,
  fixables: Fixables,
): RunResult {
  if (run.command?.name === "tune") return result;
  const patches = patchesOf(result, run.trials, fixables);
  return {
    ...result,
    trials: result.trials.map((it) => (patches.has(it.id) ? { ...it, patch: patches.get(it.id) } : it)),
  };
}
