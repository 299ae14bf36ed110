import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import which from "which";
import { stringify } from "yaml";
import { borrowCluster, kubeconfigFiles } from "../cluster/borrowed.js";
import { hashOf } from "../cluster/cache.js";
import { isOwn, type Cluster } from "../cluster/cluster.js";
import { readState } from "../cluster/state.js";
import { InputError } from "../errors.js";
import { Problems } from "../input/problems.js";
import { unlessInterrupted } from "../interruption.js";
import { readWatch, type WatchFlags } from "../plan/options/watch.js";
import { clusterEnvironment } from "../provision/kind.js";
import { reconnect } from "../provision/lifecycle.js";
import { notesOf } from "../report/plan.js";
import { printable } from "../text/wording.js";
import { planWatch } from "../workloads/live/watch-plan.js";
import { interruptibly } from "./interruptibly.js";
import { perform } from "./perform.js";
import { overridesOf, type RunFlags } from "./run.js";
import { userCommand } from "./user-command.js";

async function keptCluster(home: string): Promise<Cluster> {
  const state = await readState(home);
  const cluster = state?.kept ? await reconnect(state) : undefined;
  if (cluster) return cluster;
  throw new InputError([
    "watch needs the cluster that the Service runs in: name it with --context. The current context is never used unasked.",
  ]);
}

/** Points kubectl and Helm at the cluster that is watched, whatever the current context is. */
function environmentFor(cluster: Cluster): Record<string, string> {
  if (isOwn(cluster)) return clusterEnvironment(cluster.state);
  const { currentContext } = cluster.api.config;
  const file = join(cluster.folder, `context-${hashOf(currentContext)}.yaml`);
  writeFileSync(file, stringify({ apiVersion: "v1", kind: "Config", "current-context": currentContext }), {
    mode: 0o600,
  });
  return { KUBECONFIG: [file, ...kubeconfigFiles()].join(delimiter) };
}

export async function watch(
  service: string,
  words: string[],
  flags: RunFlags & WatchFlags,
  flagsToRepeat: string[],
): Promise<number> {
  const problems = new Problems();
  const wish = await readWatch(service, overridesOf(flags), problems);
  problems.throwIfAny();

  return interruptibly(async (context, progress) => {
    const { home, signal, note } = context;
    const borrowed =
      flags.context === undefined
        ? undefined
        : await unlessInterrupted(borrowCluster({ context: flags.context }, home, signal), signal);
    const cluster = borrowed ?? (await unlessInterrupted(keptCluster(home), signal));
    const env = environmentFor(cluster);
    const [program = ""] = words;
    if (!(await which(program, { nothrow: true, path: env.PATH })))
      throw new InputError([
        printable(`Cannot run ${program}: there is no such program. For a line of shell, write: -- sh -c '…'`),
      ]);

    const command = userCommand(words, env, context);
    const plan = await unlessInterrupted(planWatch(cluster, wish, command, signal), signal);
    for (const line of notesOf(plan)) note(line);
    try {
      return await perform(plan, {
        flags,
        borrowed,
        context,
        progress,
        command: { name: "watch", sources: [service], flags: flagsToRepeat },
      });
    } finally {
      await command.finish();
    }
  });
}
