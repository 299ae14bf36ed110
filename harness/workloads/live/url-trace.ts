/** Looks in the cluster's own objects for what leads from a `--url` to a Service. An answer does not say who gave it. */
import { lookup } from "node:dns/promises";
import type { KubernetesListObject, V1Ingress, V1Service } from "@kubernetes/client-node";
import { hasStatus, type Api } from "../../kube/api.js";
import { requestJson } from "../../kube/raw-api.js";
import type { LiveService } from "../../plan/own-service/watch.js";
import {
  addressesOf,
  coversHost,
  decidingRules,
  gatewaysOf,
  rulesOfIngress,
  rulesOfRoute,
  type Entrance,
  type Gateway,
  type HttpRoute,
  type UrlRule,
} from "./url-rules.js";

const INGRESS_API = "/apis/networking.k8s.io/v1";
const GATEWAY_API = "/apis/gateway.networking.k8s.io/v1";

type UrlTrace = LiveService["urlTrace"];

/** With the name itself. */
async function resolve(host: string): Promise<string[]> {
  const name = host.replace(/^\[|\]$/g, "");
  const found = await lookup(name, { all: true }).catch(() => []);
  return [name, ...found.map(({ address }) => address)];
}

/** Returns what tells whether the URL's requests come in by an entrance. */
async function arrivalOf(url: URL): Promise<(entrance: Entrance) => Promise<boolean>> {
  const own = await resolve(url.hostname);
  const port = Number(url.port || (url.protocol === "https:" ? 443 : 80));
  const resolved = new Map<string, Promise<string[]>>();
  return async ({ addresses, ports }) => {
    for (const address of ports.includes(port) ? addresses : []) {
      if (!resolved.has(address)) resolved.set(address, resolve(address));
      if ((await resolved.get(address))?.some((it) => own.includes(it))) return true;
    }
    return false;
  };
}

/** The rules for the URL's host. `refused` names the resources that we may not read. */
async function readRules(
  api: Api,
  namespace: string | undefined,
  url: URL,
  signal: AbortSignal,
): Promise<{ rules: UrlRule[]; refused: string[] }> {
  const refused = new Set<string>();
  /** From the first of the paths that may be read. A cluster need not have the Gateway API. */
  async function read<T>(resource: string, ...paths: string[]): Promise<T | undefined> {
    for (const path of paths) {
      try {
        return await requestJson<T>(api, path, { signal });
      } catch (error) {
        if (hasStatus(error, 404)) return undefined;
        if (!hasStatus(error, 403)) throw error;
      }
    }
    refused.add(resource);
    return undefined;
  }
  // A rule of another namespace can take the same host.
  async function list<T extends object>(root: string, resource: string): Promise<T[]> {
    const paths = [`${root}/${resource}`, `${root}/namespaces/${namespace}/${resource}`];
    return (await read<KubernetesListObject<T>>(resource, ...paths))?.items ?? [];
  }

  const rules = (await list<V1Ingress>(INGRESS_API, "ingresses")).flatMap(rulesOfIngress);
  const gateways = new Map<string, Gateway | undefined>();
  for (const route of await list<HttpRoute>(GATEWAY_API, "httproutes")) {
    for (const { namespace, name } of gatewaysOf(route)) {
      const path = `${GATEWAY_API}/namespaces/${namespace}/gateways/${name}`;
      if (!gateways.has(path)) gateways.set(path, await read<Gateway>("gateways", path));
      rules.push(...rulesOfRoute(route, gateways.get(path) ?? {}));
    }
  }
  return { rules: rules.filter(({ host }) => coversHost(host, url)), refused: [...refused] };
}

/** `urls` are those of the stream's requests, which share an origin. All of them must lead to the Service. */
export async function traceUrl(api: Api, service: V1Service, urls: URL[], signal: AbortSignal): Promise<UrlTrace> {
  const [first] = urls as [URL];
  const { metadata: { name, namespace } = {}, spec, status } = service;
  const arrivesBy = await arrivalOf(first);
  const addresses = [...addressesOf(status?.loadBalancer), ...(spec?.externalIPs ?? [])];
  if (await arrivesBy({ addresses, ports: spec?.ports?.map(({ port }) => port) ?? [] }))
    return { through: `the load balancer of service/${name}` };

  const { rules, refused } = await readRules(api, namespace, first, signal);
  const areEntered = await Promise.all(rules.map(({ entrance }) => arrivesBy(entrance)));
  const entered = rules.filter((_, index) => areEntered[index]);
  const isOurs = ({ services }: UrlRule): boolean => services.includes(`${namespace}/${name}`);
  const ways = urls.map((url) => decidingRules(entered, url));
  const astray = ways.find((deciding) => !deciding.some(isOurs));
  const ours = (astray ? rules : ways.flat()).find(isOurs);
  if (!astray && ours) return { through: ours.owner };

  if (astray?.[0]) return { doubt: `${astray[0].owner} sends it to ${astray[0].services.join(", ") || "no Service"}` };
  if (ours && !entered.includes(ours)) {
    const { addresses, ports } = ours.entrance;
    const where = addresses.length > 0 ? `${addresses.join(", ")}, on port ${ports.join(" or ")}` : "no known address";
    return { doubt: `${first.host} is not where ${ours.owner} listens, which is at ${where}` };
  }
  if (refused.length > 0) return { doubt: `you may not read ${refused.join(" or ")}, as rbac/watch.yaml would allow` };
  return { doubt: "no Ingress or HTTPRoute sends its host and path there, and it is not the Service's load balancer" };
}
