/** The text of the fixes that change how long a pod takes to stop, each with the hook and grace period it needs. */
import type { Evidence } from "./evidence.js";
import { OF_A_WORKER, protocolHandlerOf, type Handler } from "./protocols/handlers.js";
import { keepsHook, lacksHandler, LISTEN_SECONDS, timingOf } from "./timing.js";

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

function podLines(evidence: Evidence): string[] {
  const { sleepSeconds, graceSeconds } = timingOf(evidence);
  const hook = keepsHook(evidence)
    ? `# Have the preStop hook wait ${sleepSeconds} s before it does anything else.`
    : `lifecycle: { preStop: { sleep: { seconds: ${sleepSeconds} } } } # in the container, to outlast the routes`;
  return [
    ...(sleepSeconds === undefined ? [] : [hook]),
    ...(graceSeconds === undefined ? [] : [`terminationGracePeriodSeconds: ${graceSeconds} # in the pod's spec`]),
  ];
}

function fixOf(advice: string, lines: string[]): string {
  return lines.length === 0 ? `${advice}.` : [`${advice}:`, ...lines].join("\n");
}

export const podFix = (advice: string, evidence: Evidence): string => fixOf(advice, podLines(evidence));

/** For a fix that gives the server the time or the signal that it lacked. The server then needs a handler too. */
export const serverFix = (advice: string, lines: string[], evidence: Evidence): string =>
  lacksHandler(evidence)
    ? fixOf(`${advice}, and have the server drain`, [
        ...(protocolHandlerOf(evidence)?.slice(1) ?? handlerLines(NODE_HANDLER, evidence)),
        ...lines,
        ...podLines(evidence),
      ])
    : fixOf(advice, [...lines, ...podLines(evidence)]);

export const graceFix = (evidence: Evidence): string =>
  serverFix("Leave time for the hook and then the longest request", [], evidence);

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

export function handlerFix(evidence: Evidence): string {
  const ofProtocol = protocolHandlerOf(evidence);
  const [advice, ...lines] = ofProtocol ?? HANDLERS[evidence.app];
  return fixOf(advice, [...(ofProtocol ? lines : handlerLines(lines, evidence)), ...podLines(evidence)]);
}
