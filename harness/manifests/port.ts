import { alternatives, show } from "../scenario/wording.js";
import { FOR_METRICS } from "./relations.js";

/** One port of one Service. */
export interface Door {
  service: string;
  isHeadless: boolean;
  port: number;
  name: string | undefined;
  /** A container's port, by its number or its name. */
  target: string;
  appProtocol: string | undefined;
  /** An Ingress or a route of the input leads to it. */
  isRouted?: boolean;
}

interface ServiceSpec {
  clusterIP?: unknown;
  ports?:
    | { port?: number | null; name?: string | null; targetPort?: unknown; protocol?: unknown; appProtocol?: unknown }[]
    | null;
}

const NOT_HTTP_1 = /^(kubernetes\.io\/)?(grpc|h2c?|http2|https|tls|wss|redis|mysql|postgres(ql)?|mongo(db)?)(-|$)/i;

const textOf = (value: unknown): string | undefined =>
  typeof value === "string" || typeof value === "number" ? String(value) : undefined;

export function doorsOf(service: string, { clusterIP, ports }: ServiceSpec): Door[] {
  return (ports ?? [])
    .filter(({ protocol, port }) => port && (protocol ?? "TCP") === "TCP")
    .map(({ port, name, targetPort, appProtocol }) => ({
      ...{ service, isHeadless: clusterIP === "None", port: Number(port), name: name || undefined },
      ...{ target: textOf(targetPort) ?? String(port), appProtocol: textOf(appProtocol) },
    }));
}

export function isBehind(
  { target }: Door,
  { ports }: { ports?: { name?: string | null; containerPort?: number | null }[] | null },
): boolean {
  return ports?.some(({ name, containerPort }) => [name, String(containerPort)].includes(target)) ?? false;
}

export const describeDoor = ({ service, port, name }: Door): string =>
  `port ${port}${name ? ` (${name})` : ""} of service/${service}`;

const protocolOf = ({ appProtocol, name }: Door): string => appProtocol ?? name ?? "";

// Each narrows the choice, unless it would leave none.
const PREFERENCES: ((door: Door) => unknown)[] = [
  (door) => !NOT_HTTP_1.test(protocolOf(door)),
  ({ name, service }) => !FOR_METRICS.test(name ?? "") && !service.endsWith("metrics"),
  ({ isHeadless }) => !isHeadless,
  ({ isRouted }) => isRouted,
  (door) => /^(http|web)$/i.test(protocolOf(door)),
  ({ port }) => port === 80,
];

/** The port that gets the traffic, or why there is none. A port that the user names is taken at their word. */
export function pickDoor(doors: Door[], wanted: string | undefined): Door | { refusal: string } {
  const all = alternatives(doors.map(describeDoor));
  const named = doors.filter(({ port, name }) => [String(port), name].includes(wanted));
  let left = wanted === undefined ? doors : named.length > 0 ? named : doors.filter(({ target }) => target === wanted);
  for (const test of PREFERENCES) left = left.some(test) ? left.filter(test) : left;
  const [door] = left;
  if (doors.length === 0) return { refusal: "there is no TCP port to send requests to" };
  if (!door) return { refusal: `there is no port ${show(wanted)}; expected ${all}` };
  if (wanted !== undefined) return door;
  if (left.some(({ target }) => target !== door.target)) return { refusal: `pick one with --port: ${all}` };
  if (!NOT_HTTP_1.test(protocolOf(door))) return door;
  return {
    refusal: `${describeDoor(door)} is marked as ${protocolOf(door)}, and drainlab speaks only plain HTTP/1.1; if it takes that too, name it with --port`,
  };
}
