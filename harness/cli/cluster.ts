import { constants } from "node:os";
import { execa } from "execa";
import { drainlabHome } from "../cluster/context.js";
import type { NodeImageName } from "../cluster/images.js";
import { withClusterLock } from "../cluster/lock.js";
import { readState, writeState, type ClusterState } from "../cluster/state.js";
import { EnvironmentError, InputError } from "../errors.js";
import type { ClusterFlags } from "../plan/options/cluster.js";
import { agreeToOwnEngine } from "../provision/engine/consent.js";
import { clusterEnvironment } from "../provision/kind.js";
import { loadImage } from "../provision/load.js";
import { interruptibly } from "./interruptibly.js";

export async function up(flags: ClusterFlags & { nodeImage?: NodeImageName; yes?: boolean }): Promise<void> {
  if (flags.yes) agreeToOwnEngine();
  const spec = await (await import("../plan/options/cluster.js")).planCluster(flags);
  const state = await interruptibly((outer) =>
    withClusterLock(outer, async (context) => {
      const { provideRestoredCluster } = await import("../disruption/undo/restored-cluster.js");
      const { state } = await provideRestoredCluster({ ...spec, nodeImage: flags.nodeImage }, context);
      await writeState(context.home, { ...state, kept: true });
      return state;
    }),
  );
  console.log(`The cluster ${state.name} is up, and runs will use it until \`drainlab cluster down\`.`);
  console.log(`Kubeconfig: ${state.kubeconfig}`);
}

export async function down(): Promise<void> {
  const { deleteCluster } = await import("../provision/lifecycle.js");
  await interruptibly((context) => withClusterLock(context, deleteCluster));
  console.log("No drainlab cluster is running.");
}

export async function load(imageOrArchive: string): Promise<void> {
  await interruptibly((outer) =>
    withClusterLock(outer, async (context) => loadImage(await currentState(), imageOrArchive, context)),
  );
  console.log("The image is on every node.");
}

/** Takes no lock, so that a run can be looked at while it goes on. */
export async function exec([file = "", ...args]: string[]): Promise<number> {
  const env = clusterEnvironment(await currentState());
  // Ctrl-C reaches the command by itself, and is the command's to answer.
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
