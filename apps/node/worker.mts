// The sample worker. Each job takes the milliseconds that it names. With NO_REDELIVERY set, a job that was cut is dropped.
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker, type Job } from "bullmq";
import { connect, LEDGER, QUEUE, REDELIVERY } from "./queue.mjs";
import { exit, log, stopOnSignal } from "./sample.mjs";

const ledger = connect();
const running = new Set<Promise<void>>();

async function work({ id, data }: Job<{ ms: number }>): Promise<void> {
  const note = (event: string): Promise<number> =>
    ledger.rpush(LEDGER, JSON.stringify({ job: id, event, pod: hostname(), t: Date.now() }));
  await note("started");
  await sleep(data.ms);
  await note("finished");
}

function take(job: Job<{ ms: number }>): Promise<void> {
  const done = work(job).finally(() => running.delete(done));
  running.add(done);
  return done;
}

const maxStalledCount = process.env.NO_REDELIVERY ? 0 : 10;
const worker = new Worker(QUEUE, take, { connection: connect(), concurrency: 20, maxStalledCount, ...REDELIVERY });
worker.on("error", () => undefined);

function finish(): void {
  void worker.close().then(exit);
  log("stopped-listening");
}

// A forced close leaves the jobs running, and the queue never hears that they were finished.
function reject(): void {
  void Promise.all([worker.close(true), ...running]).then(exit);
  log("stopped-listening");
}

stopOnSignal({ close: finish, finish, reject })();
