/** A night's folder, from which an interrupted night goes on. */
import { existsSync } from "node:fs";
import { readdir, readFile, rename } from "node:fs/promises";
import { basename, join } from "node:path";
import { InputError } from "../harness/basics/errors.js";
import { hashOf } from "../harness/cluster/host/cache.js";
import { readState } from "../harness/cluster/state.js";
import { renderJson } from "../harness/report/json.js";
import { defaultFolder, writeReport } from "../harness/report/write.js";
import { stepsOfNight, type Step, type StepResult } from "./parts.js";
import { renderSummary } from "./summary.js";

const FILE = "night.json";

export interface NightFlags {
  kubernetes?: string;
  retryInconclusive?: boolean;
  accept?: boolean;
}

interface Stored {
  /** The parts that were named. None stands for all. */
  parts: string[];
  flags: NightFlags;
  results: StepResult[];
  /** The id of the cluster that the night started, while that is up. A night that is killed leaves it behind. */
  cluster?: string;
}

export interface Night extends Stored {
  out: string;
  folder: string;
}

export const stepsLeft = ({ parts, results }: Stored): Step[] =>
  stepsOfNight(parts).filter(({ name }) => !results.some((result) => result.name === name));

export const summaryOf = (night: Night): string =>
  renderSummary(
    night.results,
    stepsLeft(night).map(({ name }) => name),
  );

/** Tells the running cluster from any other. They all have one name, but each has certificates of its own. */
export async function runningClusterId(home: string): Promise<string | undefined> {
  const state = await readState(home);
  return state?.kept && existsSync(state.kubeconfig) ? hashOf(await readFile(state.kubeconfig, "utf8")) : undefined;
}

export function newNight(out: string, parts: string[], flags: NightFlags): Night {
  return { out, folder: join(out, "nights", basename(defaultFolder("night"))), parts, flags, results: [] };
}

export async function saveNight(night: Night): Promise<void> {
  const { folder, parts, flags, results, cluster } = night;
  await writeReport(folder, `${FILE}.new`, renderJson({ parts, flags, results, cluster }));
  await rename(join(folder, `${FILE}.new`), join(folder, FILE));
  await writeReport(folder, "summary.md", summaryOf(night));
}

/** The newest night. What it had of the step that it was in is kept, under another name. */
export async function interruptedNight(out: string): Promise<Night> {
  const nights = join(out, "nights");
  const names = existsSync(nights) ? await readdir(nights) : [];
  const newest = names.sort().findLast((name) => existsSync(join(nights, name, FILE)));
  if (newest === undefined) throw new InputError([`--resume: ${nights} has no night to go on with`]);
  const folder = join(nights, newest);
  const stored = JSON.parse(await readFile(join(folder, FILE), "utf8")) as Stored;
  const [next] = stepsLeft(stored);
  if (!next) throw new InputError([`--resume: the newest night, ${folder}, has run to its end`]);
  const begun = join(folder, next.name);
  const earlier = (await readdir(folder)).filter((name) => name.startsWith(`${next.name}-interrupted-`));
  if (existsSync(begun)) await rename(begun, `${begun}-interrupted-${earlier.length + 1}`);
  return { ...stored, out, folder };
}
