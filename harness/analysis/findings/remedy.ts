/** The fixes that change how long a pod takes to stop, each with the hook and grace period it needs. */
import type { Fix, FixChange } from "../../model/fixes/fix.js";
import type { Evidence } from "./evidence.js";
import { podChanges } from "./pod-changes.js";
import { inServer, OF_A_WORKER, protocolHandlerOf, type Handler } from "./protocols/handlers.js";
import { knownServerFix } from "./server/fix.js";
import { lacksHandler, LISTEN_SECONDS } from "./timing.js";

const NODE_HANDLER = [
  "let stopping = false;",
  `process.on("SIGTERM", () => { stopping = true; setTimeout(() => server.close(() => process.exit(0)), ${LISTEN_SECONDS * 1000}); });`,
  'if (stopping) response.setHeader("connection", "close"); // before each answer',
];

// Node's close() waits for a connection that has had no request, and a gateway can open one that it never uses.
const CLOSE_UNUSED = [
  'const sockets = new Set(); server.on("connection", (it) => sockets.add(it.once("close", () => sockets.delete(it))));',
  `process.on("SIGTERM", () => setTimeout(() => sockets.forEach((it) => it.bytesRead || it.destroy()), ${2 * LISTEN_SECONDS * 1000}));`,
];

const handlerLines = (lines: string[], { app, trial }: Evidence): string[] =>
  app === "node" && trial.traffic.gateway ? [...lines, ...CLOSE_UNUSED] : lines;

export const podFix = (advice: string, evidence: Evidence): Fix =>
  knownServerFix(evidence) ?? { advice, changes: podChanges(evidence) };

const codeChanges = (lines: string[]): FixChange[] => (lines.length > 0 ? [inServer(...lines)] : []);

/** For a fix that gives the server the time or the signal that it lacked. The server then needs a handler too. */
export function serverFix(advice: string, own: FixChange[], evidence: Evidence): Fix {
  const changes = [...own, ...podChanges(evidence)];
  if (!lacksHandler(evidence)) return { advice, changes };
  const handler = protocolHandlerOf(evidence)?.slice(1) ?? handlerLines(NODE_HANDLER, evidence);
  return { advice: `${advice}, and have the server drain`, changes: [...codeChanges(handler), ...changes] };
}

export const graceFix = (evidence: Evidence): Fix =>
  knownServerFix(evidence) ?? serverFix("Leave time for the hook and then the longest request", [], evidence);

const HANDLERS: Record<Evidence["app"], Handler> = {
  worker: OF_A_WORKER,
  node: [
    "On SIGTERM, finish every request. close() alone never ends a busy kept-alive connection, so tell clients to",
    ...NODE_HANDLER,
  ],
  user: [
    `On SIGTERM, answer with \`Connection: close\` for ${LISTEN_SECONDS} s, then stop listening, finish every request, and only then exit. ` +
      "If the server does that on another signal, set the image's STOPSIGNAL to it, or send it at the end of a preStop hook",
  ],
  aspnet: [
    "Let the host wait for the longest request",
    "services.Configure<HostOptions>(o => o.ShutdownTimeout = TimeSpan.FromSeconds(30));",
  ],
};

/** How the server has to stop. */
export function handlerFix(evidence: Evidence): Fix {
  const known = knownServerFix(evidence);
  if (known) return known;
  const ofProtocol = protocolHandlerOf(evidence);
  const [advice, ...lines] = ofProtocol ?? HANDLERS[evidence.app];
  const code = codeChanges(ofProtocol ? lines : handlerLines(lines, evidence));
  return { advice, changes: [...code, ...podChanges(evidence)], asksForMore: code.length === 0 };
}
