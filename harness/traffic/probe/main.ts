// The probe's program, beside nginx: `probe LOG_FOLDER DEADLINE_SECONDS [CONTROL_PORT NGINX_PORT ALONE_SECONDS]`.
import { createServer } from "node:net";
import { waitFor } from "../../basics/wait.js";
import { CONTROL_PORT, NGINX_PORT } from "../messages.js";
import { ALONE_SECONDS } from "../rpc.js";
import { createCommands } from "./commands.js";
import { serveCommands } from "./control.js";
import { checkPort } from "./listeners.js";
import { openLogs } from "./logs.js";

// undici makes errors whenever a connection closes, and nobody reads their stacks.
Error.stackTraceLimit = 0;

const [folder = "", deadlineSeconds, controlPort = CONTROL_PORT, nginxPort = NGINX_PORT, aloneSeconds = ALONE_SECONDS] =
  process.argv.slice(2);
const commands = createCommands(openLogs(folder), Number(nginxPort));
// Unrecorded traffic is only load. The probe exits, or a harness that came back could overlook the gap in the traffic.
const serve = serveCommands(commands, Number(aloneSeconds), () => process.exit(0));

const nginxListens = async (): Promise<boolean> => (await checkPort("127.0.0.1", Number(nginxPort))) === "open";

setTimeout(() => process.exit(0), Number(deadlineSeconds) * 1000);
// As PID 1, Node would ignore the signal. The exit code is not 0, since the Job replaces only a pod that has failed.
process.on("SIGTERM", () => process.exit(143));

void waitFor(nginxListens, { timeoutMs: Infinity }).then(() => {
  createServer({ noDelay: true }, serve).listen(Number(controlPort), "127.0.0.1");
});
