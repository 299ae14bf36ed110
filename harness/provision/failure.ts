import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { EnvironmentError } from "../basics/errors.js";
import { CommandError } from "../cluster/host/command.js";
import type { Context } from "../cluster/host/context.js";
import type { ClusterState } from "../cluster/state.js";
import { causeOfFailure } from "./failure-causes.js";
import { runKind } from "./kind.js";

const EXPORT_TIMEOUT_MS = 120_000;

/** The logs can hold the proxy settings and the output of users' set-up, so they stay out of a run's folder. */
const logsFolder = (home: string): string => join(home, "failed-cluster");

async function readLogs(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return Promise.all(files.map((file) => readFile(file, "utf8")));
}

/** Saves kind's logs of a cluster that did not come up, and returns an error that says why. The nodes must still exist. */
export async function explainFailure(
  error: EnvironmentError,
  state: ClusterState,
  { home, signal, note }: Context,
): Promise<EnvironmentError> {
  note("The cluster did not come up. Saving its logs");
  const folder = logsFolder(home);
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { mode: 0o700 });
  // kind saves what it can, and then fails because some node is not running.
  await runKind(state, ["export", "logs", folder], { signal, timeoutMs: EXPORT_TIMEOUT_MS }).catch(() => undefined);
  signal.throwIfAborted();

  const output = error instanceof CommandError ? error.output : error.message;
  const found = causeOfFailure(output, await readLogs(folder));
  await writeFile(join(folder, "error.txt"), error instanceof CommandError ? `${error.message}\n\n${output}` : output);
  const why = found ? `The cluster did not come up: ${found.cause}\n  ${found.evidence}` : error.message;
  return new EnvironmentError(`${why}\nkind's logs are in ${folder}`);
}
