// The program that runs in the cluster, beside nginx: `probe LOG_FOLDER DEADLINE_SECONDS [CONTROL_PORT NGINX_PORT ABANDONED_SECONDS]`.
import { createServer } from "node:net";
import { waitFor } from "../../wait.js";
import { CONTROL_PORT, NGINX_PORT } from "../messages.js";
import { ABANDONED_SECONDS } from "../rpc.js";
import { createCommands } from "./commands.js";
import { serveCommands } from "./control.js";
import { knock } from "./listeners.js";
import { openLogs } from "./logs.js";

// undici makes errors whenever a connection closes, and nobody reads their stacks.
Error.stackTraceLimit = 0;

const [
  folder = "",
  deadlineSeconds,
  controlPort = CONTROL_PORT,
  nginxPort = NGINX_PORT,
  abandonedSeconds = ABANDONED_SECONDS,
] = process.argv.slice(2);
const commands = createCommands(openLogs(folder), Number(nginxPort));
// Traffic that nobody records is only load. To stop it and stay would let a harness that comes back miss the hole.
const serve = serveCommands(commands, Number(abandonedSeconds), () => process.exit(0));

const nginxListens = async (): Promise<boolean> => (await knock("127.0.0.1", Number(nginxPort))) === "open";

setTimeout(() => process.exit(0), Number(deadlineSeconds) * 1000);
// As PID 1, Node would ignore it. The Job replaces only a pod that has failed.
process.on("SIGTERM", () => process.exit(143));

void waitFor(nginxListens, { timeoutMs: Infinity }).then(() => {
  createServer({ noDelay: true }, serve).listen(Number(controlPort), "127.0.0.1");
});
