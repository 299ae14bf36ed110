import { createCommands } from "../probe/commands.js";
import { logsInMemory } from "../probe/logs.js";
import { ProbeLost, type Channel } from "./channel.js";

/** Runs a probe in this process, for the paths that are sent from the host. */
export function openLocalChannel(): Channel {
  const commands = createCommands(logsInMemory());
  const closed = new AbortController();
  return {
    lost: closed.signal,
    close() {
      closed.abort(new ProbeLost("its connection was closed"));
      commands.stopAll();
    },
    async call(command, ...args) {
      closed.signal.throwIfAborted();
      return (await (commands[command] as (...args: unknown[]) => unknown)(...args)) as never;
    },
  };
}
