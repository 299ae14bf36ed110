/** How a program has to stop, by what it serves. Plain HTTP/1.1 has its advice by the kind of app instead. */
import type { FixChange } from "../../../model/fixes/fix.js";
import { protocolNameOf, type ProtocolName } from "../../../model/protocols.js";
import { isJob } from "../../digest/client.js";
import type { Evidence } from "../evidence.js";

export type Handler = [advice: string, ...lines: string[]];

export const inServer = (...lines: string[]): FixChange => ({ where: "in the program's code", code: lines.join("\n") });

const inNode = (code: string): string => `process.on("SIGTERM", () => { ${code} }); // in Node`;

export const OF_A_WORKER: Handler = [
  "On SIGTERM, take no more jobs, finish and acknowledge those in progress, and only then exit",
  'process.on("SIGTERM", () => worker.close().then(() => process.exit(0))); // with BullMQ',
];

const HANDLERS: Record<Exclude<ProtocolName, "http1">, Handler> = {
  h2c: [
    "On SIGTERM, stop listening, send GOAWAY on every connection, finish the streams that were accepted, and only then exit",
    inNode("server.close(() => process.exit(0)); sessions.forEach((it) => it.close());"),
  ],
  grpc: [
    "On SIGTERM, stop gracefully, as GracefulStop does in Go. That waits for streams, so end each of them with OK",
    inNode("server.tryShutdown(() => process.exit(0)); streams.forEach((it) => it.end());"),
  ],
  websocket: [
    "On SIGTERM, stop listening and close every WebSocket with 1001. No hook moves one, and the HTTP server does not close it",
    inNode("server.close(() => process.exit(0)); wss.clients.forEach((it) => it.close(1001));"),
  ],
  sse: [
    "On SIGTERM, stop listening and end every stream after a whole event, or after its last one. No hook moves a stream",
    inNode("server.close(() => process.exit(0)); streams.forEach((it) => it.end());"),
  ],
  client: ["On SIGTERM, take no new work, finish what is in progress, and only then exit"],
};

export function protocolHandlerOf({ app, trial, losses }: Evidence): Handler | undefined {
  if (app === "worker" || losses.some(({ request }) => isJob(request))) return OF_A_WORKER;
  const [stream] = trial.traffic.streams;
  const protocol = stream ? protocolNameOf(stream) : "client";
  return protocol === "http1" ? undefined : HANDLERS[protocol];
}
