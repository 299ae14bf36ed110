// What the sample worker and its client share. The workers' part of the ledger is a list in Redis, outside any of them.
import { Redis } from "ioredis";

export const [QUEUE, LEDGER] = ["jobs", "ledger"];

/** BullMQ's defaults for these are 30 s each, so a job would come again only after a minute. */
export const REDELIVERY = { lockDuration: 4000, stalledInterval: 1000 };

export function connect(): Redis {
  const redis = new Redis(process.env.REDIS_URL ?? "redis://redis:6379", { maxRetriesPerRequest: null });
  return redis.on("error", () => undefined);
}
