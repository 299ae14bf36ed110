import type { Socket } from "node:net";
import { messageOf } from "../../errors.js";
import type { Call, Commands, Reply } from "../messages.js";
import { lineOf, onMessages, type Message } from "../session.js";

// These change nothing, and their answers are many or large.
const ASKED_ANEW: (keyof Commands)[] = ["now", "status", "read"];

/** Returns what serves a connection of the harness. Traffic outlasts a connection, and `onAlone` is to end it. */
export function createControl(commands: Commands, aloneSeconds: number, onAlone: () => void): (socket: Socket) => void {
  const answers = new Map<string, Promise<Reply>>();
  const subjects = (): string[] => Object.keys(commands.status());
  const alone = setTimeout(() => subjects().length > 0 && onAlone(), aloneSeconds * 1000);

  async function carryOut({ id, command, args }: Call): Promise<Reply> {
    try {
      return { id, result: await (commands[command] as (...args: unknown[]) => unknown)(...args) };
    } catch (error) {
      return { id, error: messageOf(error) };
    }
  }

  /** A call whose answer was lost comes again, and must not send its request or start its traffic twice. */
  function answer(call: Call & { session: string }): Promise<Reply> {
    if (ASKED_ANEW.includes(call.command)) return carryOut(call);
    const key = `${call.session} ${call.id}`;
    const reply = answers.get(key) ?? carryOut(call);
    answers.set(key, reply);
    return reply;
  }

  return (socket) => {
    socket.on("error", () => socket.destroy());
    onMessages<Message>(socket, (message) => {
      alone.refresh();
      if ("goodbye" in message) for (const subject of subjects()) void commands.stop(subject);
      else void answer(message).then((reply) => socket.write(lineOf(reply)));
    });
  };
}
