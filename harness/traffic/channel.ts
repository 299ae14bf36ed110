import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { PortForward, type KubeConfig } from "@kubernetes/client-node";
import { CALL_TIMEOUT_MS, type Api } from "../cluster/api.js";
import { CONTROL_PORT, type Call, type Commands, type Reply } from "./protocol.js";

const ANSWER_SECONDS = 60;
// Longer than the slowest request that these can have to wait for.
export const SLOW_ANSWER_SECONDS = 200;

export class ProbeLost extends Error {}

export interface Channel {
  call<Name extends keyof Commands>(
    command: Name,
    ...args: Parameters<Commands[Name]>
  ): Promise<Awaited<ReturnType<Commands[Name]>>>;
  /** Aborts with a `ProbeLost`, which every call then rejects with. */
  lost: AbortSignal;
  close(): void;
}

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

  const loss = new AbortController();
  const waiting = new Map<number, (reply: Reply | undefined) => void>();
  function lose(why: string): void {
    loss.abort(new ProbeLost(why));
    socket.terminate();
    for (const settle of waiting.values()) settle(undefined);
  }
  for (const event of ["close", "error"] as const) socket.on(event, () => lose("its connection closed"));
  errors.on("data", (message: Buffer) => message.length > 0 && lose(message.toString()));
  createInterface({ input: fromProbe }).on("line", (line) => {
    const reply = JSON.parse(line) as Reply;
    waiting.get(reply.id)?.(reply);
  });

  let calls = 0;
  return {
    lost: loss.signal,
    close: () => lose("its connection was closed"),
    async call(command, ...args) {
      loss.signal.throwIfAborted();
      const id = ++calls;
      const seconds = command === "stop" || command === "sendOnce" ? SLOW_ANSWER_SECONDS : ANSWER_SECONDS;
      const timer = setTimeout(() => lose(`it did not answer for ${seconds} s`), seconds * 1000);
      const reply = await new Promise<Reply | undefined>((resolve) => {
        waiting.set(id, resolve);
        toProbe.write(`${JSON.stringify({ id, command, args } satisfies Call)}\n`);
      });
      clearTimeout(timer);
      waiting.delete(id);
      if (!reply) throw loss.signal.reason;
      if (reply.error !== undefined) throw new Error(`The probe refused ${command}: ${reply.error}`);
      return reply.result as never;
    },
  };
}
