import { sleep } from "../../basics/wait.js";
import type { PodAddress } from "../messages.js";
import { connectTo } from "./connect.js";
import type { Recording } from "./ledger.js";

const CHECK_EVERY_MS = 200;
const SILENCE_MS = 1000;

export async function checkPort(host: string, port: number): Promise<"open" | "refused" | "silent"> {
  const socket = await connectTo(host, port, SILENCE_MS);
  if (typeof socket === "string") return socket;
  socket.destroy();
  return "open";
}

export interface Listeners {
  add(pods: PodAddress[]): void;
  hasClosed(this: void, pod: string): boolean;
  stop(): Promise<unknown>;
}

/** The user's pods log nothing for us, so empty connections check whether each stopping pod still listens. */
export function checkListeners(record: Recording): Listeners {
  const checks = new Map<string, Promise<void>>();
  const closed = new Set<string>();
  let stopping = new Set<string>();

  async function check({ pod, host, port }: PodAddress): Promise<void> {
    let openAtMs: number | undefined;
    // Once its endpoint has gone, the address may be another pod's.
    while (stopping.has(pod)) {
      const atMs = Date.now();
      const found = await checkPort(host, port);
      if (found === "refused") {
        closed.add(pod);
        return record({ type: "listener", pod, openAtMs, closedAtMs: atMs });
      }
      if (found === "open") openAtMs = atMs;
      await sleep(CHECK_EVERY_MS);
    }
    record({ type: "listener", pod, openAtMs });
  }

  return {
    add(pods) {
      stopping = new Set(pods.map(({ pod }) => pod));
      for (const it of pods) if (!checks.has(it.pod)) checks.set(it.pod, check(it));
    },
    hasClosed: (pod) => closed.has(pod),
    stop() {
      stopping.clear();
      return Promise.all(checks.values());
    },
  };
}
