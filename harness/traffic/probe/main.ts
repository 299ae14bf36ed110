// The program that runs in the cluster, beside nginx: `probe LOG_FOLDER DEADLINE_SECONDS`.
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { Pool } from "undici";
import { messageOf } from "../../errors.js";
import { waitFor } from "../../wait.js";
import { CONTROL_PORT, NGINX_PORT, type Call, type Commands, type Reply } from "../protocol.js";
import { startFlow, type Flow } from "./flow.js";
import { openLogs } from "./logs.js";
import { sendSingle } from "./single.js";

const [folder = "", deadlineSeconds] = process.argv.slice(2);
const logs = openLogs(folder);
// As many connections as there are requests, so that none waits for another.
const nginx = new Pool(`http://127.0.0.1:${NGINX_PORT}`, { connections: null, keepAliveTimeout: 60_000 });
const flows = new Map<string, Flow>();

function flowOf(subject: string): Flow {
  const flow = flows.get(subject);
  if (!flow) throw new Error(`${subject} has no traffic`);
  return flow;
}

const commands: Commands = {
  now: () => Date.now(),
  start(spec) {
    const flow = startFlow(spec, nginx, (entry) => logs.append(spec.subject, spec.repeat, entry));
    flows.set(spec.subject, flow);
  },
  enter: (subject, phase) => flowOf(subject).enter(phase),
  route: (subject, addresses) => flows.get(subject)?.route(addresses),
  send: (request) => sendSingle(request, (entry) => logs.append(request.subject, 1, entry)),
  stop(subject) {
    const flow = flowOf(subject);
    flows.delete(subject);
    return flow.stop();
  },
  status: () => Object.fromEntries([...flows].map(([subject, flow]) => [subject, flow.status()])),
  read: logs.read,
};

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
  socket.on("close", () => [...flows.keys()].forEach((subject) => void commands.stop(subject)));
}

async function nginxListens(): Promise<boolean> {
  const socket = connect(NGINX_PORT, "127.0.0.1");
  const listens = await once(socket, "connect").then(
    () => true,
    () => false,
  );
  socket.destroy();
  return listens;
}

setTimeout(() => process.exit(0), Number(deadlineSeconds) * 1000);
// As PID 1, Node would ignore it.
process.on("SIGTERM", () => process.exit(0));

void waitFor(nginxListens, { timeoutMs: Infinity }).then(() => {
  createServer({ noDelay: true }, serve).listen(CONTROL_PORT, "127.0.0.1");
});
