/** Requests per CPU-second on loopback, each one recorded: the probe and its recorder together, against k6. */
import { createReadStream } from "node:fs";
import { mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import getPort from "get-port";
import { median } from "simple-statistics";
import which from "which";
import { packageFile } from "../../harness/basics/package-files.js";
import { waitFor } from "../../harness/basics/wait.js";
import type { Context } from "../../harness/cluster/host/context.js";
import { withClusterLock } from "../../harness/cluster/host/lock.js";
import { CONNECTIONS, type Connection } from "../../harness/model/trial.js";
import { installK6 } from "../../harness/provision/node-image/packages.js";
import { figure } from "../../harness/text/quantities.js";
import { checkPort } from "../../harness/traffic/probe/listeners.js";
import { refuseRunningCluster, type Benchmark, type Ratio } from "./ratio.js";

const RATE = 2000;
const SECONDS = 30;
const LAPS = 3;
const GOALS: Record<Connection, number> = { "keep-alive": 2, fresh: 1.5 };

interface Lap {
  requests: number;
  cpuSeconds: number;
}

interface Load {
  port: number;
  connection: Connection;
  folder: string;
}

/** User and system time, from the program's start to its end. */
async function cpuSecondsOf(command: string[], env: Record<string, string> = {}): Promise<number> {
  const { stdout } = await execa("sh", ["-c", '"$@" >/dev/null && times', "sh", ...command], { env });
  const ofChildren = [...stdout.matchAll(/(\d+)m([\d.]+)s/g)].slice(2);
  return ofChildren.reduce((sum, [, minutes, seconds]) => sum + Number(minutes) * 60 + Number(seconds), 0);
}

async function countLines(file: string, test: (line: string) => boolean): Promise<number> {
  let count = 0;
  for await (const line of createInterface({ input: createReadStream(file) })) if (test(line)) count++;
  return count;
}

async function ours({ port, connection, folder }: Load): Promise<Lap> {
  const [controlPort, record] = [await getPort({ host: "127.0.0.1" }), join(folder, "record")];
  await writeFile(join(folder, "nginx.ndjson"), "");
  const programs = [
    [packageFile("dist/probe.cjs"), folder, SECONDS + 5, controlPort, port],
    [join(import.meta.dirname, "recorder.js"), record, controlPort, port, connection, RATE, SECONDS],
  ];
  const times = await Promise.all(programs.map((args) => cpuSecondsOf([process.execPath, ...args.map(String)])));
  let requests = 0;
  for (const subject of (await readdir(record)).filter((name) => name.startsWith("t"))) {
    const isAnswer = (line: string): boolean => line.includes('"type":"end"') && !line.includes('"error"');
    requests += await countLines(join(record, subject, "probe.ndjson"), isAnswer);
  }
  return { requests, cpuSeconds: times.reduce((sum, seconds) => sum + seconds) };
}

async function theirs({ port, connection, folder }: Load, k6: string): Promise<Lap> {
  const file = join(folder, "k6.json");
  const flags = ["--quiet", "--no-usage-report", "--address=", `--out=json=${file}`];
  if (connection === "fresh") flags.push("--no-connection-reuse");
  const env = { URL: `http://127.0.0.1:${port}/`, RATE: String(RATE), SECONDS: String(SECONDS) };
  const cpuSeconds = await cpuSecondsOf([k6, "run", ...flags, packageFile("bench/ratios/k6-gets.js")], env);
  const isAnswer = (line: string): boolean => line.includes('"metric":"http_reqs"') && line.includes('"status":"200"');
  return { requests: await countLines(file, isAnswer), cpuSeconds };
}

async function compare(load: Load, context: Context): Promise<Ratio> {
  const k6 = (await which("k6", { nothrow: true })) ?? (await withClusterLock(context, installK6));
  const samples = { ours: [] as Lap[], theirs: [] as Lap[] };
  for (let lap = 0; lap < LAPS; lap++) {
    context.signal.throwIfAborted();
    const folder = await mkdtemp(join(load.folder, "lap-"));
    samples.ours.push(await ours({ ...load, folder }));
    samples.theirs.push(await theirs({ ...load, folder }, k6));
    await rm(folder, { recursive: true });
  }
  const yieldOf = (laps: Lap[]): number => Math.round(median(laps.map((lap) => lap.requests / lap.cpuSeconds)));
  const ratio = yieldOf(samples.ours) / yieldOf(samples.theirs);
  const keptUp = samples.ours.every(({ requests }) => requests >= 0.99 * RATE * SECONDS);
  return {
    what: `Requests per CPU-second, on ${load.connection} connections`,
    ours: figure(yieldOf(samples.ours)),
    theirs: `${figure(yieldOf(samples.theirs))} by k6 with JSON output`,
    ratio,
    goal: `at least ${GOALS[load.connection]}`,
    isMet: keptUp && ratio >= GOALS[load.connection],
    samples,
  };
}

export const cpu: Benchmark = async (folder, context) => {
  await refuseRunningCluster(context);
  const port = await getPort({ host: "127.0.0.1" });
  const answerAll = `require("http").createServer((_, response) => response.end("ok")).listen(${port}, "127.0.0.1")`;
  const server = execa(process.execPath, ["-e", answerAll], { reject: false });
  try {
    await waitFor(async () => (await checkPort("127.0.0.1", port)) === "open", { timeoutMs: 10_000 });
    const ratios: Ratio[] = [];
    for (const connection of CONNECTIONS) ratios.push(await compare({ port, connection, folder }, context));
    return ratios;
  } finally {
    server.kill();
  }
};
