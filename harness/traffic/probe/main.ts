// The program that runs in the cluster, beside nginx: `probe LOG_FOLDER DEADLINE_SECONDS [CONTROL_PORT NGINX_PORT]`.
import { createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { messageOf } from "../../errors.js";
import { waitFor } from "../../wait.js";
import { CONTROL_PORT, NGINX_PORT, type Call, type Reply } from "../protocol.js";
import { createCommands } from "./commands.js";
import { knock } from "./listeners.js";
import { openLogs } from "./logs.js";

// undici makes errors whenever a connection closes, and nobody reads their stacks.
Error.stackTraceLimit = 0;

const [folder = "", deadlineSeconds, controlPort = CONTROL_PORT, nginxPort = NGINX_PORT] = process.argv.slice(2);
const commands = createCommands(openLogs(folder));

async function answer({ id, command, args }: Call): Promise<Reply> {
  try {
    return { id, result: await (commands[command] as (...args: unknown[]) => unknown)(...args) };
  } catch (error) {
    return { id, error: messageOf(error) };
  }
}

function serve(socket: Socket): void {
  const calls = createInterface({ input: socket });
  calls.on("line", (line) => {
    void answer(JSON.parse(line) as Call).then((reply) => socket.write(`${JSON.stringify(reply)}\n`));
  });
  calls.on("error", () => socket.destroy());
  // Traffic that nobody records is only load.
  socket.on("close", () => Object.keys(commands.status()).forEach((subject) => void commands.stop(subject)));
}

const nginxListens = async (): Promise<boolean> => (await knock("127.0.0.1", Number(nginxPort))) === "open";

setTimeout(() => process.exit(0), Number(deadlineSeconds) * 1000);
// As PID 1, Node would ignore it. The Job replaces only a pod that has failed.
process.on("SIGTERM", () => process.exit(143));

void waitFor(nginxListens, { timeoutMs: Infinity }).then(() => {
  createServer({ noDelay: true }, serve).listen(Number(controlPort), "127.0.0.1");
});
