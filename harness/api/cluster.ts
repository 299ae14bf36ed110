import { spawnSync } from "node:child_process";
import { drainlabHome } from "../cluster/host/context.js";
import { readState } from "../cluster/state.js";
import { call, DRAINLAB } from "./call.js";
import { checkOptions, type ClusterOptions } from "./options.js";

/** Starts a cluster for later runs, and returns what deletes it. One from `drainlab cluster up` is used, and kept. */
export async function shareCluster(options: ClusterOptions = {}): Promise<() => Promise<void>> {
  const wasRunning = (await readState(drainlabHome()))?.kept;
  await call({ command: "cluster up", options: checkOptions("cluster up", options) }, options);
  if (wasRunning) return () => Promise.resolve();

  // At Ctrl-C vitest exits with no teardown. An exit handler cannot wait for messages, so it runs the command line.
  const atExit = (): unknown => spawnSync(process.execPath, [DRAINLAB, "cluster", "down"], { stdio: "inherit" });
  process.once("exit", atExit);
  return async () => {
    await call({ command: "cluster down" }, { onProgress: options.onProgress });
    process.off("exit", atExit);
  };
}
