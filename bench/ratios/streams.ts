/** The probe's memory while it keeps 1,000 streams open for ten minutes, to sample servers on loopback. */
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { connect } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import getPort from "get-port";
import { median } from "simple-statistics";
import { packageFile } from "../../harness/basics/package-files.js";
import { sleep, waitFor } from "../../harness/basics/wait.js";
import type { Dialect } from "../../harness/model/protocols.js";
import { channelOver } from "../../harness/traffic/control/channel.js";
import { checkPort } from "../../harness/traffic/probe/listeners.js";
import type { Benchmark } from "./ratio.js";

const GOAL = 1.1;
const [MINUTES, SAMPLES_A_MINUTE] = [10, 6];
/** A flow has four streams for each replica, so these make 1,000 together. */
const FLOWS: [Dialect & { protocol: string }, replicas: number][] = [
  [{ protocol: "websocket" }, 84],
  [{ protocol: "sse", resumes: true }, 83],
  [{ protocol: "grpc", grpcMethod: "drainlab.Sample/Follow", isStreaming: true }, 83],
];

const untilOpen = (port: number, signal: AbortSignal): Promise<unknown> =>
  waitFor(async () => (await checkPort("127.0.0.1", port)) === "open", { timeoutMs: 30_000, signal });

async function megabytesOf(pid: number | undefined): Promise<number> {
  return Number(/VmRSS:\s*(\d+)/.exec(await readFile(`/proc/${pid}/status`, "utf8"))?.[1]) / 1000;
}

export const streams: Benchmark = async (folder, { signal }) => {
  const ended = new AbortController();
  const start = (args: (string | number)[], env = {}): { pid?: number } =>
    execa(process.execPath, args.map(String), {
      env,
      stdio: "ignore",
      reject: false,
      cancelSignal: ended.signal,
      killSignal: "SIGKILL",
    });
  try {
    const ports: number[] = [];
    for (const [{ protocol }] of FLOWS) {
      const port = await getPort();
      start([packageFile(`dist/apps/node/${protocol}.cjs`)], { PORT: String(port) });
      await untilOpen(port, signal);
      ports.push(port);
    }
    await writeFile(join(folder, "nginx.ndjson"), "");
    const controlPort = await getPort();
    // The probe waits until the port of its nginx is open, and sends nothing there.
    const probe = start([packageFile("dist/probe.cjs"), folder, 2 * MINUTES * 60, controlPort, ports[0] ?? 0]);
    await untilOpen(controlPort, signal);
    const socket = connect(controlPort, "127.0.0.1");
    const cut = once(socket, "close").then(String, String);
    const connection = {
      fromProbe: socket,
      cut,
      send: (line: string) => void socket.write(line),
      hangUp: () => void socket.end(),
    };
    const { call } = await channelOver({
      connect: () => Promise.resolve(connection),
      mayBeThere: () => Promise.resolve(false),
    });

    for (const [index, [dialect, replicas]] of FLOWS.entries()) {
      const stream = { via: "service", connection: "keep-alive", protocol: dialect.protocol } as const;
      const service = `127.0.0.1:${ports[index]}`;
      await call("start", {
        subject: `t${index}`,
        repeat: 1,
        service,
        replicas,
        streams: [stream],
        rate: 4 * replicas,
        holds: false,
        dialect,
      });
      await call("enter", `t${index}`, "baseline");
    }
    const megabytes: number[] = [];
    while (megabytes.length < (MINUTES + 1) * SAMPLES_A_MINUTE) {
      await sleep(60_000 / SAMPLES_A_MINUTE, signal);
      await call("status");
      megabytes.push(await megabytesOf(probe.pid));
    }
    const statuses = await Promise.all(FLOWS.map((_, index) => call("stop", `t${index}`)));
    const [sent = 0, failed = 0] = (["sent", "failed"] as const).map((key) =>
      statuses.reduce((sum, it) => sum + it[key], 0),
    );
    const [first, last] = [median(megabytes.slice(0, SAMPLES_A_MINUTE)), median(megabytes.slice(-SAMPLES_A_MINUTE))];
    return [
      {
        what: `The probe's memory after ${MINUTES} minutes with 1,000 open streams`,
        ours: `${Math.round(last)} MB`,
        theirs: `${Math.round(first)} MB in the first minute`,
        ratio: last / first,
        goal: `at most ${GOAL}`,
        // With any other count, some streams were not open all along.
        isMet: last / first <= GOAL && sent === 1000 && failed === 0,
        samples: { megabytes, sent, failed },
      },
    ];
  } finally {
    ended.abort();
  }
};
