/** Written-out records of pods whose server drainlab looked at. */
import type { SeenContainer, SeenServer } from "../../model/seen-server.js";
import { insert, type Written } from "./record.js";
import { type Script } from "./script.js";
import { closedAt, exitedAt, KEPT_ALIVE, unsigned, withStraight } from "./users.js";

export const running = (name: string, ...programs: string[]): SeenContainer => ({
  name,
  image: "example.com/shop:1",
  programs,
  pid1: programs[0],
});

export const seeing = (written: Written, containers: SeenContainer[], more: Partial<SeenServer> = {}): Written =>
  insert(written, "own", "harness", 0, { type: "server", containers, sharesProcesses: false, headers: [], ...more });

/** Pods that exit as they are deleted, with no hook. One refuses a request, and if it `cuts`, cuts a slow one. */
export function exiting({ settings, trial, cuts = true }: Script & { cuts?: boolean } = {}): Written {
  const written = unsigned({
    settings: { preStop: null, graceSeconds: 30, ...settings },
    trial,
    requests: [{ atMs: 10_600, tookMs: 1, error: "ECONNREFUSED" }],
  });
  const slow = { kind: "slow", atMs: 9000, endMs: 10_100, ...(cuts && { error: "ECONNRESET" }) } as const;
  const stopped = (all: Written, pod: "a" | "b"): Written => exitedAt(closedAt(all, pod, 10_100), pod, 10_100);
  return stopped(stopped(withStraight(written, [KEPT_ALIVE, slow]), "a"), "b");
}
