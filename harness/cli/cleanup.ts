import { withClusterLock } from "../cluster/lock.js";
import { cleanUp } from "../undo/cleanup.js";
import { interruptibly } from "./interruptibly.js";

export async function cleanup(): Promise<void> {
  const cleared = await interruptibly((context) => withClusterLock(context, cleanUp));
  console.log(cleared.length > 0 ? `Cleared up: ${cleared.join(", ")}.` : "Nothing was left behind.");
}
