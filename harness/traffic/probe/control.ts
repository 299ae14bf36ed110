import type { Socket } from "node:net";
import { createBirpc, type ChannelOptions } from "birpc";
import type { Commands } from "../messages.js";
import { lineOf, onMessages } from "../rpc.js";

// These are safe to repeat, so their replies, which are many or large, are not kept.
const REPEATABLE: (keyof Commands)[] = ["now", "status", "read", "stopAll"];

/** Returns the handler of the harness's connections. Traffic outlasts a connection, so `onAlone` is to end it. */
export function serveCommands(commands: Commands, aloneSeconds: number, onAlone: () => void): (socket: Socket) => void {
  const alone = setTimeout(() => Object.keys(commands.status()).length > 0 && onAlone(), aloneSeconds * 1000);
  const replies = new Map<string, Promise<object>>();
  let execute: Parameters<ChannelOptions["on"]>[0];
  createBirpc(commands, {
    on: (listener) => (execute = listener),
    post: (reply: object, resolve: (reply: object) => void) => resolve(reply),
  });

  return (socket) => {
    socket.on("error", () => socket.destroy());
    onMessages<{ i: string; m: keyof Commands; a?: unknown[] }>(socket, (call) => {
      // JSON turns an argument that is undefined into null.
      call.a = call.a?.map((argument) => argument ?? undefined);
      alone.refresh();
      const { i: id, m: command } = call;
      // A call whose reply was lost comes again with the same id, and must not be carried out twice.
      const reply = replies.get(id) ?? new Promise<object>((resolve) => execute(call, resolve));
      if (!REPEATABLE.includes(command)) replies.set(id, reply);
      void reply.then((message) => socket.write(lineOf(message)));
    });
  };
}
