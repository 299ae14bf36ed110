/** Finds the objects that lead from `--url` to a Service, since an HTTP answer does not say which pod gave it. */
import { lookup } from "node:dns/promises";
import type { KubernetesListObject, V1Ingress, V1Service } from "@kubernetes/client-node";
import { hasStatus, type Api } from "../../kube/api.js";
import { requestJson } from "../../kube/raw-api.js";
import type { LiveService } from "../../plan/own-service/watch.js";
import {
  addressesOf,
  coversHost,
  decidingRules,
  GATEWAY_API,
  gatewaysOf,
  INGRESS_API,
  rulesOfIngress,
  rulesOfRoute,
  type Listener,
  type Gateway,
  type HttpRoute,
  type UrlRule,
} from "./url-rules.js";

type UrlTrace = LiveService["urlTrace"];

/** The host name and all of its addresses. */
async function resolve(host: string): Promise<string[]> {
  const name = host.replace(/^\[|\]$/g, "");
  const found = await lookup(name, { all: true }).catch(() => []);
  return [name, ...found.map(({ address }) => address)];
}

/** Returns a test of whether the URL's requests reach a given listener. */
async function reachTestFor(url: URL): Promise<(listener: Listener) => Promise<boolean>> {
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
  /** Reads the first of the paths that we may read. A 404 is no error, since a cluster may lack the Gateway API. */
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
  const reaches = await reachTestFor(first);
  const addresses = [...addressesOf(status?.loadBalancer), ...(spec?.externalIPs ?? [])];
  if (await reaches({ addresses, ports: spec?.ports?.map(({ port }) => port) ?? [] }))
    return { through: `the load balancer of service/${name}` };

  const { rules, refused } = await readRules(api, namespace, first, signal);
  const areReached = await Promise.all(rules.map(({ listener }) => reaches(listener)));
  const reached = rules.filter((_, index) => areReached[index]);
  const isOurs = ({ services }: UrlRule): boolean => services.includes(`${namespace}/${name}`);
  const rulesByUrl = urls.map((url) => decidingRules(reached, url));
  const misdirected = rulesByUrl.find((deciding) => !deciding.some(isOurs));
  const ours = (misdirected ? rules : rulesByUrl.flat()).find(isOurs);
  if (!misdirected && ours) return { through: ours.owner };

  if (misdirected?.[0])
    return { doubt: `${misdirected[0].owner} sends it to ${misdirected[0].services.join(", ") || "no Service"}` };
  if (ours && !reached.includes(ours)) {
    const { addresses, ports } = ours.listener;
    const where = addresses.length > 0 ? `${addresses.join(", ")}, on port ${ports.join(" or ")}` : "no known address";
    return { doubt: `${first.host} is not where ${ours.owner} listens, which is at ${where}` };
  }
  if (refused.length > 0) return { doubt: `you may not read ${refused.join(" or ")}, as rbac/watch.yaml would allow` };
  return { doubt: "no Ingress or HTTPRoute sends its host and path there, and it is not the Service's load balancer" };
}
