import { quote } from "shell-quote";
import { EnvironmentError, InputError } from "../basics/errors.js";
import { isKindCluster, type Cluster } from "../cluster/cluster.js";
import { connectReadOnly } from "../cluster/users-cluster.js";
import { explainPod } from "../explain/explain.js";
import { timeText } from "../explain/objects.js";
import { describeApiError, hasStatus, type Api } from "../kube/api.js";
import type { ExplainResult } from "../model/explanation.js";
import { checkUnused, saveEvidence } from "../observe/evidence.js";
import { findPods, readAround, readClock } from "../observe/stuck.js";
import type { OptionsOf } from "../options/commands.js";
import { show } from "../text/wording.js";
import type { Events } from "./events.js";
import { keptCluster } from "./kept-cluster.js";
import { interruptibly } from "./process/interruptibly.js";

const NEEDS_CLUSTER = "explain needs a cluster, named with --context, or a dump, given with -f.";

function usualNamespace({ api: { config } }: Cluster): string {
  return config.getContextObject(config.currentContext)?.namespace || "default";
}

/** The API server lists no pods, and no error, for a namespace that does not exist. */
async function checkNamespace({ core }: Api, name: string, mustKnow: boolean): Promise<void> {
  try {
    await core.readNamespace({ name });
  } catch (error) {
    if (hasStatus(error, 404)) throw new InputError([`--namespace: the cluster has no namespace ${show(name)}`]);
    if (!hasStatus(error, 403)) throw error;
    if (!mustKnow) return;
    throw new EnvironmentError(
      `There is no pod in ${show(name)}, and this context may not check that the namespace exists. Check its spelling.`,
    );
  }
}

export async function explainLive(
  name: string | undefined,
  options: OptionsOf<"explain">,
  events: Events,
): Promise<ExplainResult> {
  const { context, save } = options;
  if (save !== undefined) await checkUnused(save);

  return interruptibly(events, async ({ home, signal }) => {
    const cluster = await (context === undefined
      ? keptCluster(home, NEEDS_CLUSTER)
      : connectReadOnly({ context }, home, signal));
    const { api } = cluster;
    const isAnyNamespace = name === undefined || options.allNamespaces;
    const namespace = options.namespace ?? (isAnyNamespace ? undefined : usualNamespace(cluster));
    // The clock is read first, so that a slow listing cannot make a pod look overdue.
    const { atMs, clock } = await readClock(api, signal);
    const { pods, examined } = await findPods(api, { name, namespace }, signal).catch((error: unknown) => {
      if (!hasStatus(error, 403)) throw error;
      const hint = namespace === undefined ? "Name a namespace that you may read with -n." : "Ask for that right.";
      throw new EnvironmentError(`Could not read pods: ${describeApiError(error)}\n${hint}`);
    });
    if (namespace !== undefined && examined === 0) await checkNamespace(api, namespace, name === undefined);
    if (name !== undefined && pods.length === 0) {
      const where = namespace === undefined ? "any namespace" : `the namespace ${show(namespace)} (-A looks in all)`;
      throw new InputError([`There is no pod ${show(name)} in ${where}. It may have gone by now.`]);
    }

    const { objects, refusals: notes } = await readAround(api, pods, signal);
    const at = timeText(atMs);
    if (save !== undefined && pods.length === 0) notes.push("There was no evidence to save.");
    else if (save !== undefined) {
      const missing = await saveEvidence(save, cluster, objects, { atMs, signal });
      const again = quote(["drainlab", "explain", ...(name === undefined ? [] : [name]), "-f", save]);
      notes.push(
        `Saved the evidence. Look it over before sharing it. To judge it again: ${again} --at ${at}`,
        ...missing,
      );
    }
    const answers = objects.map((it) => explainPod(it, { atMs, context, isOwnCluster: isKindCluster(cluster) }));
    return { at, clock, examined, pods: answers, notes };
  });
}
