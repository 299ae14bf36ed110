import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import type { Call, Commands, Reply } from "./protocol.js";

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

/** Speaks the protocol over a connection, whose owner calls `lose` when that breaks. */
export function channelOver(
  toProbe: Writable,
  fromProbe: Readable,
  hangUp: () => void,
): Channel & { lose(why: string): void } {
  const loss = new AbortController();
  const waiting = new Map<number, (reply: Reply | undefined) => void>();
  function lose(why: string): void {
    loss.abort(new ProbeLost(why));
    hangUp();
    for (const settle of waiting.values()) settle(undefined);
  }
  createInterface({ input: fromProbe }).on("line", (line) => {
    const reply = JSON.parse(line) as Reply;
    waiting.get(reply.id)?.(reply);
  });

  let calls = 0;
  return {
    lost: loss.signal,
    lose,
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
