/** The patch files of a run's folder. `--out` can be any folder, so a file that drainlab did not write is left alone. */
import { lstat, readdir, readFile, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { freeName, PATCH_FILE, PATCHES_FOLDER } from "../analysis/patch/patches.js";
import { PATCH_MARK } from "../analysis/patch/text.js";
import type { JudgedRun } from "../analysis/run.js";
import { EnvironmentError, messageOf } from "../basics/errors.js";

export const TUNE_FILE = "tune.json";

async function textIn(file: string): Promise<string | undefined> {
  const isFile = (await lstat(file).catch(() => undefined))?.isFile();
  return isFile ? readFile(file, "utf8").catch(() => undefined) : undefined;
}

/** The files that have a name which a patch could get. */
async function filesIn(folder: string): Promise<{ file: string; isOurs: boolean }[]> {
  const list = (path: string): Promise<string[]> => readdir(path).catch(() => []);
  const files = [
    ...(await list(folder)).filter((name) => /^patch(-\d+)?\.yaml$/i.test(name)),
    ...(await list(join(folder, PATCHES_FOLDER))).map((name) => `${PATCHES_FOLDER}/${name}`),
  ].filter((name) => /\.yaml$/i.test(name));
  return Promise.all(
    files.map(async (file) => ({ file, isOurs: (await textIn(join(folder, file)))?.startsWith(PATCH_MARK) ?? false })),
  );
}

/** Gives a patch another name where the folder has someone else's file of that name. */
export async function withFreePatchNames(folder: string, run: JudgedRun): Promise<JudgedRun> {
  const others = new Set((await filesIn(folder)).flatMap(({ file, isOurs }) => (isOurs ? [] : file.toLowerCase())));
  const wanted = new Set(run.result.trials.flatMap(({ patch }) => patch?.file ?? []));
  const taken = new Set([...others, ...[...wanted].map((file) => file.toLowerCase())]);
  const names = new Map<string, string>();
  for (const file of [...wanted].filter((it) => others.has(it.toLowerCase()))) {
    const name = freeName(file, (it) => taken.has(it));
    names.set(file, name);
    taken.add(name.toLowerCase());
  }
  const trials = run.result.trials.map((trial) => {
    const { patch } = trial;
    return patch ? { ...trial, patch: { ...patch, file: names.get(patch.file) ?? patch.file } } : trial;
  });
  return { ...run, result: { ...run.result, trials } };
}

function remove(file: string): Promise<void> {
  return rm(file, { force: true }).catch((error: unknown) => {
    throw new EnvironmentError(`Could not remove the earlier ${file}: ${messageOf(error)}`);
  });
}

export async function removePatches(folder: string): Promise<void> {
  const ours = (await filesIn(folder)).filter(({ isOurs }) => isOurs);
  for (const { file } of ours) await remove(join(folder, file));
  // This fails if the folder has other files, which is as intended.
  if (ours.some(({ file }) => file.startsWith(`${PATCHES_FOLDER}/`)))
    await rmdir(join(folder, PATCHES_FOLDER)).catch(() => undefined);
}

/** For a new run in a folder that `tune` has used. A patch that the user has changed since then stays. */
export async function removeTunedPatch(folder: string): Promise<void> {
  const [answer = "", patch] = [await textIn(join(folder, TUNE_FILE)), await textIn(join(folder, PATCH_FILE))];
  if (patch === undefined || !answer.includes(`"patch": ${JSON.stringify(patch)}`)) return;
  for (const name of [PATCH_FILE, TUNE_FILE]) await remove(join(folder, name));
}
