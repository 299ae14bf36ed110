import { PassThrough } from "node:stream";
import { PortForward, type KubeConfig } from "@kubernetes/client-node";
import { CALL_TIMEOUT_MS, type Api } from "../cluster/api.js";
import { channelOver, ProbeLost, type Channel } from "./channel.js";
import { CONTROL_PORT } from "./protocol.js";

interface WebSocketLike {
  on(event: "close" | "error", listener: () => void): void;
  terminate(): void;
}

// The client has no other way to pass an option to its WebSocket, which would wait for a frozen API server for ever.
function withHandshakeTimeout(config: KubeConfig): KubeConfig {
  return Object.assign(Object.create(config) as KubeConfig, {
    applyToHTTPSOptions: (options: object) =>
      config.applyToHTTPSOptions(Object.assign(options, { handshakeTimeout: CALL_TIMEOUT_MS })),
  });
}

/** Opens a port-forward to the probe. If nothing listens there, the channel is lost straight away. */
export async function openChannel(api: Api, namespace: string, pod: string): Promise<Channel> {
  const [toProbe, fromProbe, errors] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const forward = new PortForward(withHandshakeTimeout(api.config)).portForward(
    namespace,
    pod,
    [CONTROL_PORT],
    fromProbe,
    errors,
    toProbe,
  );
  const socket = (await forward.catch((error: { message: string }) => {
    throw new ProbeLost(`the port-forward to it failed: ${error.message}`);
  })) as WebSocketLike;

  const channel = channelOver(toProbe, fromProbe, () => socket.terminate());
  for (const event of ["close", "error"] as const) socket.on(event, () => channel.lose("its connection closed"));
  errors.on("data", (message: Buffer) => message.length > 0 && channel.lose(message.toString()));
  return channel;
}
