import { hostAndPort } from "../../../../text/address.js";
import { sleep, waitFor } from "../../../../wait.js";
import type { UserRequest } from "../../../messages.js";
import { send } from "../../protocols/http1.js";
import type { Followed, Sender } from "./flow.js";
import { clientOn, connectTo } from "./wire.js";

// gunicorn closes a connection that is idle for 2 s, and Apache one that has carried 100 requests.
const USE_EVERY_MS = 1000;

/**
 * Uses one connection to a pod until the pod closes it. A client of the Service would then be routed to another pod, so
 * it is not opened again.
 */
export async function keepOpen(pod: Followed, sender: Sender, request: UserRequest): Promise<void> {
  const isTooLate = (): boolean => pod.isOver() || pod.stoppingAtMs !== undefined;
  // A pod with no readiness probe is ready before it listens.
  const socket = await waitFor(async () => isTooLate() || connectTo(hostAndPort(pod.host, pod.port)), {
    timeoutMs: Infinity,
    intervalMs: USE_EVERY_MS,
  });
  if (typeof socket !== "object") return;

  const client = clientOn(socket);
  for (let count = 1; socket.readyState === "open" && !pod.isOver(); count++) {
    const { id, work, end } = sender.begin(pod, "keep-alive", request);
    const answer = await send(client, { id, ...work });
    end(answer);
    if (answer.error === undefined && count === 1 && socket.destroyed)
      sender.record({ type: "not-kept-alive", pod: pod.pod });
    await Promise.race([sleep(USE_EVERY_MS), sender.stopped]);
  }
  await client.destroy();
  socket.destroy();
}
