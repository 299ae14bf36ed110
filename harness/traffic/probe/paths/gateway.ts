import type { Send } from "../protocols/client.js";
import { createPool } from "./pool.js";
import type { Sender, SenderOptions } from "./sender.js";

/** Sends to the trial's gateway, which picks the pod. The stream's kind of connection is that to the gateway. */
export function gatewaySender({ spec, stream, client, picker }: SenderOptions): Sender {
  const { address = "", host } = spec.gateway ?? {};
  const pool = stream.connection === "keep-alive" ? createPool(client) : undefined;
  const sendFresh = client.fresh(address);
  let turn = 0;
  return {
    next(nowMs) {
      const toGateway = pool?.take(address, nowMs).send ?? sendFresh;
      // The probe's own port says nothing about the connection to a pod.
      const send: Send = async (request) => ({
        ...(await toGateway({ ...request, gatewayHost: host })),
        localPort: undefined,
        failedPort: undefined,
      });
      // A gateway takes the pods in turn, so slow requests at a fixed interval could all go to the same one.
      return { work: picker.next(String(turn++ % spec.replicas), nowMs), send };
    },
    close: () => pool?.close(),
  };
}
