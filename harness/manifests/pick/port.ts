import { alternatives, show } from "../../text/wording.js";
import { FOR_METRICS } from "../relations.js";

/** One port of one Service. */
export interface ServiceTarget {
  service: string;
  isHeadless: boolean;
  port: number;
  name: string | undefined;
  /** A container's port, by its number or its name. */
  target: string;
  appProtocol: string | undefined;
  /** Whether an Ingress or a route of the input leads to it. */
  isRouted?: boolean;
}

interface ServiceSpec {
  clusterIP?: unknown;
  ports?:
    | { port?: number | null; name?: string | null; targetPort?: unknown; protocol?: unknown; appProtocol?: unknown }[]
    | null;
}
type PortChoice = ServiceTarget | { refusal: string };
type Container = { ports?: { name?: string | null; containerPort?: number | null }[] | null };

const NOT_HTTP_1 = /^(kubernetes\.io\/)?(grpc|h2c?|http2|https|tls|wss|redis|mysql|postgres(ql)?|mongo(db)?)(-|$)/i;

const textOf = (value: unknown): string | undefined =>
  typeof value === "string" || typeof value === "number" ? String(value) : undefined;

export function serviceTargetsOf(service: string, { clusterIP, ports }: ServiceSpec): ServiceTarget[] {
  return (ports ?? [])
    .filter(({ protocol, port }) => port && (protocol ?? "TCP") === "TCP")
    .map(({ port, name, targetPort, appProtocol }) => ({
      service,
      isHeadless: clusterIP === "None",
      port: Number(port),
      name: name || undefined,
      target: textOf(targetPort) ?? String(port),
      appProtocol: textOf(appProtocol),
    }));
}

export const isBehind = ({ target }: ServiceTarget, { ports }: Container): boolean =>
  ports?.some(({ name, containerPort }) => [name, String(containerPort)].includes(target)) ?? false;

export const describeServiceTarget = ({ service, port, name }: ServiceTarget): string =>
  `port ${port}${name ? ` (${name})` : ""} of service/${service}`;

const protocolOf = ({ appProtocol, name }: ServiceTarget): string => appProtocol ?? name ?? "";

// Each preference narrows the choice, unless it would leave no port.
const PREFERENCES: ((serviceTarget: ServiceTarget) => unknown)[] = [
  (serviceTarget) => !NOT_HTTP_1.test(protocolOf(serviceTarget)),
  ({ name, service }) => !FOR_METRICS.test(name ?? "") && !service.endsWith("metrics"),
  ({ isHeadless }) => !isHeadless,
  ({ isRouted }) => isRouted,
  (serviceTarget) => /^(http|web)$/i.test(protocolOf(serviceTarget)),
  ({ port }) => port === 80,
];

/** The port that gets the traffic, or why there is none. A port that the user names is used whatever its protocol. */
export function pickServiceTarget(targets: ServiceTarget[], wanted: string | undefined): PortChoice {
  if (targets.length === 0) return { refusal: "there is no TCP port to send requests to" };
  const all = alternatives(targets.map(describeServiceTarget));
  let left = targets.filter(({ port, name }) => wanted === undefined || [String(port), name].includes(wanted));
  if (left.length === 0) left = targets.filter(({ target }) => target === wanted);
  for (const test of PREFERENCES) left = left.some(test) ? left.filter(test) : left;
  const [picked] = left;
  if (!picked) return { refusal: `there is no port ${show(wanted)}; expected ${all}` };
  if (wanted !== undefined) return picked;
  if (left.some(({ target }) => target !== picked.target)) return { refusal: `pick one with --port: ${all}` };
  if (!NOT_HTTP_1.test(protocolOf(picked))) return picked;
  const marked = `${describeServiceTarget(picked)} is marked as ${protocolOf(picked)}`;
  return { refusal: `${marked}, and drainlab speaks only plain HTTP/1.1; if it takes that too, name it with --port` };
}
