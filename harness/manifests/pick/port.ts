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

export function serviceTargetsOf(service: string, { clusterIP, ports }: ServiceSpec): ServiceTarget[] {
  return (ports ?? [])
    .filter(({ protocol, port }) => port && (protocol ?? "TCP") === "TCP")
    .map(({ port, name, targetPort, appProtocol }) => ({
      ...{ service, isHeadless: clusterIP === "None", port: Number(port), name: name || undefined },
      ...{ target: textOf(targetPort) ?? String(port), appProtocol: textOf(appProtocol) },
    }));
}

export function isBehind(
  { target }: ServiceTarget,
  { ports }: { ports?: { name?: string | null; containerPort?: number | null }[] | null },
): boolean {
  return ports?.some(({ name, containerPort }) => [name, String(containerPort)].includes(target)) ?? false;
}

export const describeServiceTarget = ({ service, port, name }: ServiceTarget): string =>
  `port ${port}${name ? ` (${name})` : ""} of service/${service}`;

const protocolOf = ({ appProtocol, name }: ServiceTarget): string => appProtocol ?? name ?? "";

// Each narrows the choice, unless it would leave none.
const PREFERENCES: ((serviceTarget: ServiceTarget) => unknown)[] = [
  (serviceTarget) => !NOT_HTTP_1.test(protocolOf(serviceTarget)),
  ({ name, service }) => !FOR_METRICS.test(name ?? "") && !service.endsWith("metrics"),
  ({ isHeadless }) => !isHeadless,
  ({ isRouted }) => isRouted,
  (serviceTarget) => /^(http|web)$/i.test(protocolOf(serviceTarget)),
  ({ port }) => port === 80,
];

/** The port that gets the traffic, or why there is none. A port that the user names is taken at their word. */
export function pickServiceTarget(
  serviceTargets: ServiceTarget[],
  wanted: string | undefined,
): ServiceTarget | { refusal: string } {
  const all = alternatives(serviceTargets.map(describeServiceTarget));
  const named = serviceTargets.filter(({ port, name }) => [String(port), name].includes(wanted));
  let left =
    wanted === undefined
      ? serviceTargets
      : named.length > 0
        ? named
        : serviceTargets.filter(({ target }) => target === wanted);
  for (const test of PREFERENCES) left = left.some(test) ? left.filter(test) : left;
  const [serviceTarget] = left;
  if (serviceTargets.length === 0) return { refusal: "there is no TCP port to send requests to" };
  if (!serviceTarget) return { refusal: `there is no port ${show(wanted)}; expected ${all}` };
  if (wanted !== undefined) return serviceTarget;
  if (left.some(({ target }) => target !== serviceTarget.target)) return { refusal: `pick one with --port: ${all}` };
  if (!NOT_HTTP_1.test(protocolOf(serviceTarget))) return serviceTarget;
  return {
    refusal: `${describeServiceTarget(serviceTarget)} is marked as ${protocolOf(serviceTarget)}, and drainlab speaks only plain HTTP/1.1; if it takes that too, name it with --port`,
  };
}
