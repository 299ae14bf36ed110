import { existsSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { z } from "zod";
import { InputError, messageOf, causeOf } from "../basics/errors.js";
import { RECORD_VERSION, type RunFile } from "./run-file.js";

const folder = z
  .string()
  .refine((path) => !isAbsolute(path) && !path.split(/[/\\]/).includes(".."), "leads out of the record");
const places = z.array(z.object({ id: z.string(), folder, repeat: z.number().optional() }));

const preStop = z.union([
  z.object({ exec: z.array(z.string()) }),
  z.object({ sleep: z.number() }),
  z.object({ httpGet: z.object({}) }),
]);

const trial = z.object({
  id: z.string(),
  scenario: z.string(),
  variant: z.string(),
  about: z.string().nullable(),
  disruption: z.string(),
  settings: z.object({ graceSeconds: z.number(), preStop: preStop.nullable(), pid1: z.string() }),
  workload: z.object({ name: z.string(), notes: z.array(z.string()), lint: z.array(z.object({})) }).optional(),
  patches: z.array(z.unknown()),
  traffic: z.object({ streams: z.array(z.object({ via: z.string(), connection: z.string() })), rate: z.number() }),
  repeat: z.number(),
  maxErrors: z.number(),
  expect: z.object({ verdict: z.enum(["pass", "fail", "any"]), because: z.array(z.string()) }),
});

/** Only the fields that the analysis needs are checked. Others are accepted, since later versions add fields. */
const runShape = z.object({
  formatVersion: z.literal(RECORD_VERSION),
  startedAtMs: z.number().min(0).max(8.64e15),
  endedAtMs: z.number().nullable(),
  command: z.object({ sources: z.array(z.string()), flags: z.array(z.string()) }).optional(),
  trials: z.array(trial),
  leftOut: z.array(z.object({ id: z.string(), scenario: z.string(), reason: z.string() })).optional(),
  unchanged: z.object({ since: z.string(), services: z.array(z.string()) }).optional(),
  claims: z.array(z.string()).optional(),
  cluster: z.object({ kubernetesVersion: z.string(), nodeImage: z.string() }).nullable(),
  rounds: z.array(
    z.object({ round: z.number(), folder, trials: places, claims: places.optional(), controls: z.array(folder) }),
  ),
  stages: z
    .array(z.object({ stage: z.string(), durationMs: z.number(), machineCpuMs: z.number(), ownCpuMs: z.number() }))
    .optional(),
  answer: z.object({ exitCode: z.int().min(0).max(255), reason: z.string(), patch: z.string().optional() }).optional(),
  ending: z
    .union([
      z.object({ kind: z.literal("finished") }),
      z.object({ kind: z.string(), exitCode: z.int().min(1).max(255) }),
    ])
    .nullable(),
});

/** Finds the `record/` in a run's folder. It also accepts the record's own folder. */
export function findRecord(runFolder: string): string {
  const found = [join(runFolder, "record"), runFolder].find((path) => existsSync(join(path, "run.json")));
  if (found !== undefined) return found;
  let why = "there is no such folder";
  if (existsSync(runFolder)) why = statSync(runFolder).isDirectory() ? "it has no record/run.json" : "it is a file";
  throw new InputError([`${runFolder}: not a run: ${why}. Name a folder that \`drainlab run\` wrote.`]);
}

export async function readRun(recordFolder: string): Promise<RunFile> {
  const file = join(recordFolder, "run.json");
  const refusal = (...causes: string[]): InputError => new InputError(causes.map((cause) => `${file}: ${cause}`));
  const bytes = await readFile(file).catch((error: unknown) => {
    throw refusal(`cannot be read: ${causeOf(error)}`);
  });
  let run: unknown;
  try {
    run = JSON.parse(legacyHookDecode(bytes));
  } catch (error) {
    throw refusal(`is cut off, or is not JSON: ${messageOf(error)}`);
  }

  const version = z.object({ formatVersion: z.number() }).safeParse(run).data?.formatVersion;
  if (version === undefined) throw refusal("is not drainlab's: it has no formatVersion");
  if (version > RECORD_VERSION) {
    throw refusal(`has format ${version}, and this drainlab reads up to ${RECORD_VERSION}. Upgrade drainlab.`);
  }
  const issues = runShape.safeParse(run).error?.issues.slice(0, 10);
  if (issues)
    throw refusal(...issues.map(({ path, message }) => `is damaged at ${z.core.toDotPath(path)}: ${message}`));
  return run as RunFile;
}
