import { constants } from "node:os";
import { execa } from "execa";
import { EnvironmentError, InputError } from "../basics/errors.js";
import { drainlabHome } from "../cluster/host/context.js";
import { withClusterLock } from "../cluster/host/lock.js";
import { readState, writeState, type ClusterState } from "../cluster/state.js";
import type { OptionsOf } from "../options/commands.js";
import { agreeToOwnEngine } from "../provision/engine/consent.js";
import { clusterEnvironment } from "../provision/kind.js";
import { loadImage } from "../provision/images/load.js";
import type { Events } from "./events.js";
import { interruptibly } from "./process/interruptibly.js";

export async function up(options: OptionsOf<"cluster up">, events: Events): Promise<ClusterState> {
  if (options.yes) agreeToOwnEngine();
  const spec = await (await import("../plan/options/cluster.js")).planCluster(options);
  return interruptibly(events, (outer) =>
    withClusterLock(outer, async (context) => {
      const { provideRestoredCluster } = await import("../disruption/undo/restored-cluster.js");
      const { state } = await provideRestoredCluster({ ...spec, nodeImage: options.nodeImage }, context);
      await writeState(context.home, { ...state, kept: true });
      return state;
    }),
  );
}

export async function down(events: Events): Promise<void> {
  const { deleteCluster } = await import("../provision/lifecycle.js");
  await interruptibly(events, (context) => withClusterLock(context, deleteCluster));
}

export async function load(imageOrArchive: string, events: Events): Promise<void> {
  await interruptibly(events, (outer) =>
    withClusterLock(outer, async (context) => loadImage(await currentState(), imageOrArchive, context)),
  );
}

/** Returns the command's exit code. It takes no lock, so that a run can be looked at while it goes on. */
export async function exec([file = "", ...args]: string[]): Promise<number> {
  const env = clusterEnvironment(await currentState());
  // The terminal sends Ctrl-C to the command too, and the command decides whether to end.
  process.on("SIGINT", () => undefined);
  const result = await execa(file, args, { env, stdio: "inherit", reject: false });
  if (result.signal) return 128 + constants.signals[result.signal];
  if (result.exitCode === undefined) throw new InputError([`Cannot run ${file}: ${result.code}`]);
  return result.exitCode;
}

async function currentState(): Promise<ClusterState> {
  const state = await readState(drainlabHome());
  if (!state) throw new EnvironmentError("No drainlab cluster is running. Start one with `drainlab cluster up`.");
  return state;
}
