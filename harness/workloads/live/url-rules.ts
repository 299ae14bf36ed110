/** The rules by which Ingresses and HTTPRoutes send requests to Services, in one form. */
import type { KubernetesObject, V1Ingress, V1IngressBackend } from "@kubernetes/client-node";

export const INGRESS_API = "/apis/networking.k8s.io/v1";
export const GATEWAY_API = "/apis/gateway.networking.k8s.io/v1";

/** Where a load balancer or a gateway is reached: names or IP addresses. */
export interface Listener {
  addresses: string[];
  ports: number[];
}

export interface UrlRule {
  /** Such as `ingress/shop`. */
  owner: string;
  listener: Listener;
  /** Undefined if the rule is for every host. It may begin with `*.`. */
  host: string | undefined;
  /** Undefined for a default backend, which takes what no other rule does. */
  path: string | undefined;
  isExact: boolean;
  /** As `namespace/name`. */
  services: string[];
}

interface Reference {
  kind?: string;
  name: string;
  namespace?: string;
}

export interface HttpRoute extends KubernetesObject {
  spec?: {
    hostnames?: string[];
    rules?: {
      matches?: { path?: { type?: string; value?: string } }[];
      backendRefs?: (Reference & { weight?: number })[];
    }[];
  };
  status?: { parents?: { parentRef: Reference; conditions?: { type: string; status: string }[] }[] };
}

export interface Gateway {
  spec?: { listeners?: { port: number; protocol?: string; hostname?: string }[] };
  status?: { addresses?: { value: string }[] };
}

export const addressesOf = (balancer: { ingress?: { ip?: string; hostname?: string }[] } | undefined): string[] =>
  balancer?.ingress?.flatMap(({ ip, hostname }) => ip ?? hostname ?? []) ?? [];

export function rulesOfIngress({ metadata, spec, status }: V1Ingress): UrlRule[] {
  const owner = `ingress/${metadata?.name}`;
  const listener = { addresses: addressesOf(status?.loadBalancer), ports: [80, 443] };
  function ruleOf({ service }: V1IngressBackend, host?: string, path?: string, pathType?: string): UrlRule {
    const services = service ? [`${metadata?.namespace}/${service.name}`] : [];
    return { owner, listener, host, path, isExact: pathType === "Exact", services };
  }
  const rules = (spec?.rules ?? []).flatMap(({ host, http }) =>
    (http?.paths ?? []).map(({ path = "/", pathType, backend }) => ruleOf(backend, host, path, pathType)),
  );
  const fallback = spec?.defaultBackend;
  return fallback ? [...rules, ruleOf(fallback)] : rules;
}

/** The Gateways that have accepted the route. */
export function gatewaysOf({ metadata, status }: HttpRoute): { namespace: string | undefined; name: string }[] {
  return (status?.parents ?? []).flatMap(({ parentRef, conditions }) => {
    const { kind = "Gateway", name, namespace = metadata?.namespace } = parentRef;
    const isAccepted = conditions?.some(({ type, status }) => type === "Accepted" && status === "True");
    return kind === "Gateway" && isAccepted ? { namespace, name } : [];
  });
}

export function rulesOfRoute({ metadata, spec }: HttpRoute, gateway: Gateway): UrlRule[] {
  const owner = `httproute/${metadata?.name}`;
  const listener = {
    addresses: gateway.status?.addresses?.map(({ value }) => value) ?? [],
    ports: gateway.spec?.listeners?.map(({ port }) => port) ?? [],
  };
  const hosts = spec?.hostnames?.length ? spec.hostnames : [undefined];
  return (spec?.rules ?? []).flatMap(({ matches = [{}], backendRefs = [] }) => {
    const services = backendRefs.flatMap(({ kind = "Service", name, namespace = metadata?.namespace, weight }) =>
      kind === "Service" && weight !== 0 ? `${namespace}/${name}` : [],
    );
    // A match that also asks for a header, a method or a query is not known to apply.
    const byPathAlone = matches.filter((match) => Object.keys(match).every((key) => key === "path"));
    return byPathAlone.flatMap(({ path: { type, value: path = "/" } = {} }) =>
      hosts.map((host) => ({ owner, listener, host, path, isExact: type === "Exact", services })),
    );
  });
}

export function coversHost(host: string | undefined, { hostname }: URL): boolean {
  return !host || host === hostname || (host.startsWith("*.") && hostname.endsWith(host.slice(1)));
}

function coversPath({ path, isExact }: UrlRule, { pathname }: URL): boolean {
  if (path === undefined) return true;
  // Cloud load balancers write a prefix with a trailing star.
  return isExact ? path === pathname : `${pathname}/`.startsWith(`${path.replace(/\/?\*?$/, "")}/`);
}

/** The rules that decide where the URL goes: those with the narrowest host, and then the longest path. */
export function decidingRules(rules: UrlRule[], url: URL): UrlRule[] {
  const rankHost = ({ host }: UrlRule): number => (host === url.hostname ? Infinity : (host?.length ?? 0));
  function rankPath(rule: UrlRule): number {
    if (!coversPath(rule, url)) return -Infinity;
    return rule.isExact ? Infinity : (rule.path?.length ?? -1);
  }
  let best = rules.filter(({ host }) => coversHost(host, url));
  for (const rank of [rankHost, rankPath]) {
    const most = Math.max(...best.map(rank));
    best = best.filter((rule) => rank(rule) === most);
  }
  return best.filter((rule) => coversPath(rule, url));
}
