// The client of the sample worker. It enqueues jobs that take JOB_MS, and prints the ledger that docs/workers.md describes.
import { randomUUID } from "node:crypto";
import { writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import { connect, LEDGER, QUEUE } from "./queue.mjs";

const ms = Number(process.env.JOB_MS ?? 4000);
// About eight jobs are in progress at any time, and a line comes at least every two seconds.
const EVERY_MS = Math.min(2000, ms / 8);

const print = (line: string): number => writeSync(1, `${line}\n`);
const [queue, ledger] = [new Queue(QUEUE, { connection: connect() }), connect()];
let isStopping = false;
process.on("SIGTERM", () => (isStopping = true));

async function relay(): Promise<void> {
  for (let line; (line = await ledger.lpop(LEDGER));) print(line);
}

async function main(): Promise<void> {
  while (!isStopping) {
    const { id } = await queue.add("job", { ms }, { jobId: randomUUID(), removeOnComplete: true, removeOnFail: true });
    print(JSON.stringify({ job: id, event: "enqueued" }));
    await Promise.all([relay(), sleep(EVERY_MS)]);
  }
  // A job that was cut stays active until the queue notices, and then waits again.
  while ((await queue.getJobCountByTypes("waiting", "active")) > 0) await Promise.all([relay(), sleep(200)]);
  await relay();
  print(JSON.stringify({ event: "settled" }));
}

void main().then(() => process.exit(0));
