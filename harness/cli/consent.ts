import { openSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { ReadStream } from "node:tty";
import { borrowCluster } from "../cluster/borrowed.js";
import type { Cluster } from "../cluster/cluster.js";
import type { Context } from "../cluster/context.js";
import { InputError } from "../errors.js";
import { opensAll } from "../manifests/egress/destinations.js";
import type { Plan } from "../plan/plan.js";
import { objectsToCreate } from "../report/plan.js";
import { counted } from "../text/quantities.js";
import { checkAccess, podsToEvict } from "../workloads/access.js";
import type { RunFlags } from "./run.js";

/** Connects to the user's cluster, checks what the plan needs there, shows what it will do, and asks. */
export async function borrowFor(plan: Plan, flags: RunFlags, { home, signal, note }: Context): Promise<Cluster> {
  const { context = "", node } = flags;
  const cluster = await borrowCluster({ context, node }, home, signal);
  await checkAccess(cluster, plan, flags, signal);

  const objects = objectsToCreate(plan);
  note(
    `In the context ${context}, ${counted(plan.trials.length, "trial")} will each get a new namespace, and a probe will run beside them.`,
  );
  if (objects.length > 0) {
    note(`Each gets: ${objects.join(", ")}`);
    note(
      opensAll(plan.inputs.egress)
        ? "Warning: a copy reaches whatever its configuration names, such as your databases, queues and mail servers."
        : "Before that, each gets a network policy, and pods of drainlab's, one in a further namespace, check that it is enforced.",
    );
  }
  if (node !== undefined) {
    const pods = await podsToEvict(cluster, node);
    const evicted =
      pods.length > 0
        ? `These pods of others will be evicted:\n  ${pods.join("\n  ")}`
        : "No pod of others would be evicted.";
    note(`The node ${node} will be cordoned, drained and uncordoned. ${evicted}`);
  }
  if (!flags.yes && (objects.length > 0 || node !== undefined)) await ask(signal);
  return cluster;
}

async function ask(signal: AbortSignal): Promise<void> {
  if (!process.stderr.isTTY)
    throw new InputError(["Nothing was created: there is no terminal to ask at. Add --yes to go on."]);
  // The manifests may have come by stdin.
  const input = new ReadStream(openSync("/dev/tty", "r"));
  const prompt = createInterface({ input, output: process.stderr, terminal: false });
  try {
    const ended = new Promise<string>((resolve) => prompt.once("close", () => resolve("")));
    const answer = await Promise.race([prompt.question("Go on? [y/N] ", { signal }), ended]);
    if (!/^y(es)?$/i.test(answer.trim())) throw new InputError(["Nothing was created."]);
  } finally {
    prompt.close();
    input.destroy();
  }
}
