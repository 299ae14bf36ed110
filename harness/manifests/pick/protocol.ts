/** Tells from a port's marks what it speaks. */
import type { ProtocolChoice } from "../../model/protocols.js";
import { valueAt } from "../../model/kubernetes/objects.js";

export interface Spoken {
  protocol: ProtocolChoice;
  tls: boolean;
  /** Completes "…, since", unless the user named the protocol or nothing shows it. */
  because?: string;
}

interface Marked {
  name: string | undefined;
  appProtocol: string | undefined;
}

/** The first that matches a word of the mark decides. */
const MARKS: [RegExp, Omit<Spoken, "because"> | "unspoken"][] = (
  [
    ["grpc-web", { protocol: "http1", tls: false }],
    ["grpcs|grpc-tls|tls-grpc", { protocol: "grpc", tls: true }],
    ["grpc", { protocol: "grpc", tls: false }],
    ["h2c|http2", { protocol: "h2c", tls: false }],
    ["h2", { protocol: "h2c", tls: true }],
    ["https|tls", { protocol: "http1", tls: true }],
    ["http", { protocol: "http1", tls: false }],
    ["wss", { protocol: "websocket", tls: true }],
    ["ws|websockets?", { protocol: "websocket", tls: false }],
    ["sse", { protocol: "sse", tls: false }],
    ["redis|mysql|postgres(ql)?|mongo(db)?|amqps?", "unspoken"],
  ] as const
).map(([words, spoken]) => [new RegExp(`(^|[-/])(${words})(-|$)`, "i"), spoken]);

/** `unspoken` is a protocol that only the user's own client can bring. */
export function markOf({ appProtocol, name }: Marked): Spoken | "unspoken" | undefined {
  for (const [key, mark] of Object.entries({ appProtocol, name })) {
    const spoken = MARKS.find(([words]) => words.test(mark ?? ""))?.[1];
    if (spoken) return spoken === "unspoken" ? spoken : { ...spoken, because: `the port's ${key} is ${mark}` };
  }
  return undefined;
}

/** `target` is the container's port, by its number or its name. */
function hasGrpcProbe(container: unknown, target: string): boolean {
  const ports = (valueAt(container, "ports") ?? []) as { name?: string; containerPort?: number }[];
  const port = String(ports.find(({ name }) => name === target)?.containerPort ?? target);
  return ["readinessProbe", "livenessProbe", "startupProbe"].some((key) => {
    const command = [valueAt(container, key, "exec", "command")].flat().join(" ");
    const byProgram = /grpc[_-]health[_-]probe.*-addr[= ]\S*:(\d+)/.exec(command)?.[1];
    return String((valueAt(container, key, "grpc", "port") as number | undefined) ?? byProgram) === port;
  });
}

/** `asked` is the protocol that the user named. The port's mark then says only whether it has TLS. */
export function spokenAt(
  port: Marked & { target: string },
  container: unknown,
  asked: ProtocolChoice | undefined,
): Spoken {
  const found = markOf(port);
  const mark = found === "unspoken" ? undefined : found;
  if (asked) return { protocol: asked, tls: asked !== "none" && (mark?.tls ?? false) };
  // Gateways ask for gRPC's port to be marked as h2c.
  if ((!mark || mark.protocol === "h2c") && hasGrpcProbe(container, port.target))
    return { protocol: "grpc", tls: false, because: "the container has a gRPC probe on that port" };
  return mark && (mark.protocol !== "http1" || mark.tls) ? mark : { protocol: "http1", tls: false };
}
