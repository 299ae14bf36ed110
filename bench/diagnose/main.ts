/** `npm run bench:diagnose`: diagnoses a log of a million lines and one of ten million, as a user would. */
import { mkdtemp, readFile, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { execaNode } from "execa";
import { packageFile } from "../../harness/basics/package-files.js";
import { failOnLostOutput } from "../../harness/cli/lost-output.js";
import type { Incident } from "../../harness/model/incident.js";
import { figure } from "../../harness/text/quantities.js";
import { writeLog } from "./log.js";

const GOALS = { megabytes: 300, timeRatio: 12 };

interface Row {
  lines: number;
  logMegabytes: number;
  pods: number;
  failed: number;
  causesAreRight: boolean;
  seconds: number;
  megabytes: number;
}

async function measure(lines: number): Promise<Row> {
  const folder = await mkdtemp(join(tmpdir(), "drainlab-bench-"));
  try {
    const [log, peak] = [join(folder, "access.log"), join(folder, "peak")];
    const written = await writeLog(log, lines);
    const args = ["diagnose", "--access-log", log, "--out", join(folder, "out"), "--json"];
    const nodeOptions = ["--import", new URL("../ratios/peak-memory.js", import.meta.url).href];
    const { stdout, durationMs } = await execaNode(packageFile("bin/drainlab.js"), args, {
      nodeOptions,
      env: { PEAK_FILE: peak },
    });
    const { pods, failed, causes } = JSON.parse(stdout) as Incident;
    return {
      lines,
      logMegabytes: Math.round((await stat(log)).size / 1e6),
      pods: pods.length,
      failed,
      causesAreRight: isDeepStrictEqual(causes, written),
      seconds: Math.round(durationMs / 100) / 10,
      megabytes: Math.round(Number(await readFile(peak, "utf8")) / 1e6),
    };
  } finally {
    await rm(folder, { recursive: true });
  }
}

failOnLostOutput();
const [small, large] = [await measure(1_000_000), await measure(10_000_000)];
console.table([small, large]);
const timeRatio = large.seconds / small.seconds;
const isMet =
  large.megabytes < GOALS.megabytes && timeRatio <= GOALS.timeRatio && small.causesAreRight && large.causesAreRight;
console.log(
  `Ten times the lines took ${figure(timeRatio)} times as long. The goals are ${isMet ? "met" : "NOT met"}:`,
  GOALS,
);
process.exitCode = isMet ? 0 : 1;
