import { EnvironmentError } from "../basics/errors.js";
import type { Context } from "../cluster/host/context.js";
import type { NodeImageName } from "../cluster/images.js";
import { readState, type ClusterState } from "../cluster/state.js";
import { chooseEngine, type EngineChoice } from "./engine/choose.js";
import { askForOwnEngine } from "./engine/consent.js";

async function keptCluster(home: string): Promise<ClusterState | undefined> {
  const state = await readState(home);
  return state?.kept ? (await (await import("./lifecycle.js")).reconnect(state))?.state : undefined;
}

/** If no engine can be used, the command that goes on to need one says why. */
const choiceIfAny = (signal?: AbortSignal): Promise<EngineChoice | undefined> =>
  chooseEngine(undefined, { signal }).catch((error: unknown) => {
    if (error instanceof EnvironmentError) return undefined;
    throw error;
  });

/** The node image that a run would use if it began now, or undefined if it could get no cluster. It changes nothing. */
export async function predictNodeImage({ home, signal }: Context): Promise<NodeImageName | undefined> {
  return ((await keptCluster(home)) ?? (await choiceIfAny(signal)))?.nodeImage;
}

/** The tests and the nightly run start several clusters. This asks once, while somebody is still at the terminal. */
export async function askAheadForOwnEngine(signal?: AbortSignal): Promise<void> {
  const choice = await choiceIfAny(signal);
  if (choice && !choice.running) await askForOwnEngine(signal);
}
