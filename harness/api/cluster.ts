import { spawnSync } from "node:child_process";
import { drainlabHome } from "../cluster/context.js";
import { readState } from "../cluster/state.js";
import { EXIT } from "../errors.js";
import { call, DRAINLAB, errorOf } from "./call.js";
import type { CallOptions, ClusterOptions } from "./options.js";

async function cluster(action: "up" | "down", options: CallOptions): Promise<void> {
  const { exitCode, complaint } = await call(["cluster", action], options);
  if (exitCode !== EXIT.expected) throw errorOf(exitCode, complaint);
}

/**
 * Starts a cluster that later runs share, and returns what deletes it. One that `drainlab cluster up` left is used, and
 * stays.
 */
export async function shareCluster(options: ClusterOptions = {}): Promise<() => Promise<void>> {
  const isBorrowed = (await readState(drainlabHome()))?.kept;
  await cluster("up", options);
  if (isBorrowed) return () => Promise.resolve();

  // At Ctrl-C vitest exits with no teardown.
  const atExit = (): unknown => spawnSync(process.execPath, [DRAINLAB, "cluster", "down"], { stdio: "inherit" });
  process.once("exit", atExit);
  return async () => {
    await cluster("down", { onProgress: options.onProgress });
    process.off("exit", atExit);
  };
}
