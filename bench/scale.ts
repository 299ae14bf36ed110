/** `npm run bench:scale`: judges and renders one trial of 100,000 requests and one of a million, each in a process of its own. */
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execaNode } from "execa";
import { judgeRun } from "../harness/analysis/run.js";
import { packageFile } from "../harness/basics/package-files.js";
import { failOnLostOutput } from "../harness/cli/lost-output.js";
import { lossesOf } from "../harness/model/losses.js";
import type { RunResult } from "../harness/model/result.js";
import { figure } from "../harness/text/quantities.js";
import { inflate } from "./inflate.js";

const EXAMPLE = packageFile("reports", "example", "record");
// A trial that loses one request in nine, since a failure costs more than an answer.
const TRIAL = "shutdown-matrix/exit-at-once/rollout";
const GOALS = { megabytes: 500, timeRatio: 12, pageMegabytes: 5 };
const LAPS = 5;

const lossesIn = ({ trials }: RunResult): ReturnType<typeof lossesOf> =>
  lossesOf(trials.find(({ id }) => id === TRIAL)?.streams ?? []);

const original = lossesIn((await judgeRun(EXAMPLE)).result);
const copies = Math.ceil(100_000 / LAPS / original.sent);

interface Row {
  requests: number;
  failures: number;
  allInPage: boolean;
  seconds: number;
  megabytes: number;
  pageMegabytes: number;
}

async function measure(laps: number): Promise<Row> {
  const folder = await mkdtemp(join(tmpdir(), "drainlab-bench-"));
  try {
    await inflate(EXAMPLE, TRIAL, join(folder, "record"), { copies, laps });
    const { stdout } = await execaNode(fileURLToPath(new URL("timed-report.js", import.meta.url)), [folder]);
    const page = await readFile(join(folder, "report.html"));
    const { sent, lost } = lossesIn(JSON.parse(await readFile(join(folder, "result.json"), "utf8")) as RunResult);
    const allInPage = page.includes(`${figure(original.lost * copies * laps)} of ${figure(sent)} requests lost`);
    const cost = JSON.parse(stdout) as Pick<Row, "seconds" | "megabytes">;
    return { requests: sent, failures: lost, allInPage, ...cost, pageMegabytes: page.length / 1e6 };
  } finally {
    await rm(folder, { recursive: true });
  }
}

failOnLostOutput();
const [small, large] = [await measure(LAPS), await measure(10 * LAPS)];
console.table([small, large]);
const timeRatio = large.seconds / small.seconds;
const isMet =
  large.megabytes < GOALS.megabytes &&
  timeRatio <= GOALS.timeRatio &&
  large.pageMegabytes < GOALS.pageMegabytes &&
  large.allInPage;
console.log(
  `Ten times the requests took ${figure(timeRatio)} times as long. The goals are ${isMet ? "met" : "NOT met"}:`,
  GOALS,
);
process.exitCode = isMet ? 0 : 1;
