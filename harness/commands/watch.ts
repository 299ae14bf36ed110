import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import which from "which";
import { stringify } from "yaml";
import { InputError } from "../basics/errors.js";
import { unlessInterrupted } from "../basics/interruption.js";
import { isKindCluster, type Cluster } from "../cluster/cluster.js";
import { hashOf } from "../cluster/host/cache.js";
import { connectUsersCluster, kubeconfigFiles } from "../cluster/users-cluster.js";
import { Problems } from "../input/problems.js";
import type { OptionsOf } from "../options/commands.js";
import { readWatch } from "../plan/options/watch.js";
import { clusterEnvironment } from "../provision/kind.js";
import { notesOf } from "../report/plan.js";
import { printable } from "../text/wording.js";
import { planWatch } from "../workloads/live/watch-plan.js";
import type { Events } from "./events.js";
import { keptCluster } from "./kept-cluster.js";
import { interruptibly } from "./process/interruptibly.js";
import { overridesOf } from "./trials/deploy.js";
import { runPlan, type StoredRun } from "./trials/record.js";
import { userCommand } from "./user-command/user-command.js";

const NEEDS_CLUSTER = "watch needs the cluster that the Service runs in: name it with --context.";

/** Points kubectl and Helm at the cluster that is watched, whatever the current context is. */
function environmentFor(cluster: Cluster): Record<string, string> {
  if (isKindCluster(cluster)) return clusterEnvironment(cluster.state);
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
  options: OptionsOf<"watch">,
  events: Events,
): Promise<StoredRun> {
  const problems = new Problems();
  const request = await readWatch(service, overridesOf(options, events), problems);
  problems.throwIfAny();

  return interruptibly(events, async (context) => {
    const { home, signal } = context;
    const borrowed =
      options.context === undefined
        ? undefined
        : await unlessInterrupted(connectUsersCluster({ context: options.context }, home, signal), signal);
    const cluster = borrowed ?? (await unlessInterrupted(keptCluster(home, NEEDS_CLUSTER), signal));
    const env = environmentFor(cluster);
    const [program = ""] = words;
    if (!(await which(program, { nothrow: true, path: env.PATH })))
      throw new InputError([
        printable(`Cannot run ${program}: there is no such program. For a line of shell, write: -- sh -c '…'`),
      ]);

    const change = userCommand(words, env, context);
    const plan = await unlessInterrupted(planWatch(cluster, request, change, signal), signal);
    for (const note of notesOf(plan)) events.note(note);
    const command = { name: "watch" as const, sources: [service] };
    try {
      return await runPlan(plan, { options, command, borrowed, context, events });
    } finally {
      await change.finish();
    }
  });
}
