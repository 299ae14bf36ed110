import type { Socket } from "node:net";
import { sleep } from "../../../../basics/wait.js";
import type { UserRequest } from "../../../messages.js";
import { connectTo } from "../../connect.js";
import type { TrackedPod } from "./pod.js";

// gunicorn closes a connection that is idle for 2 s, and Apache one that has carried 100 requests.
const USE_EVERY_MS = 1000;

/** Uses one connection until the pod closes it. It is not reopened, since a real client would then get another pod. */
export async function keepOpen(pod: TrackedPod, user: UserRequest): Promise<void> {
  // A pod with no readiness probe is ready before it listens, so it can take several tries.
  while (!pod.stopSending.aborted && pod.stoppingAtMs === undefined) {
    const socket = await connectTo(pod.host, pod.port);
    if (typeof socket === "object") return useUntilClosed(socket, pod, user);
    await sleep(USE_EVERY_MS);
  }
}

async function useUntilClosed(socket: Socket, pod: TrackedPod, user: UserRequest): Promise<void> {
  const link = pod.client.over(socket);
  for (let count = 1; socket.readyState === "open" && !link.isSpent?.() && !pod.stopSending.aborted; count++) {
    const { request, end } = pod.begin("keep-alive", user);
    const outcome = await link.send(request);
    end(outcome);
    if (outcome.kind === "ok" && socket.destroyed)
      pod.record({ type: count === 1 ? "not-kept-alive" : "told-to-close", pod: pod.pod });
    await sleep(USE_EVERY_MS, pod.stopSending).catch(() => undefined);
  }
  link.close();
  socket.destroy();
}
