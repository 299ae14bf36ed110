/** Turns the destinations of `--allow-egress` into what a firewall or a NetworkPolicy can match. */
import { isIP } from "node:net";
import type { V1EndpointSliceList, V1LabelSelector, V1Service } from "@kubernetes/client-node";
import { EnvironmentError, InputError } from "../../../basics/errors.js";
import { ignoreMissing, type Api } from "../../../kube/api.js";
import { requestJson } from "../../../kube/raw-api.js";
import type { Destination } from "../../../manifests/egress/destinations.js";
import type { Host } from "../../../manifests/egress/hosts.js";
import { show } from "../../../text/wording.js";

/** With no ports, all are open. A port that is a string names a container's port. */
export type Peer = { ports?: (number | string)[] } & (
  | { kind: "anywhere" }
  | { kind: "network"; cidr: string }
  /** With no namespace, the selector matches pods in any. */
  | { kind: "pods"; namespace?: string; selector?: V1LabelSelector }
);

/** What the copy in `namespace` may reach. */
export interface Allowed {
  namespace: string;
  peers: Peer[];
  /** These have yet to be looked up. That is done in the cluster, as the copy would do it. */
  hosts: Host[];
}

/** Any address is open, since the resolver may be a pod, a node's cache or the cloud's. OpenShift uses port 5353. */
export const DNS: Peer[] = [
  { kind: "anywhere", ports: [53] },
  { kind: "pods", namespace: "openshift-dns", ports: [5353] },
];

/** Where the sidecars of Istio and Linkerd get their certificates and their configuration. */
export const MESHES: Peer[] = [
  { kind: "pods", selector: { matchLabels: { app: "istiod" } }, ports: [15010, 15012] },
  {
    kind: "pods",
    selector: {
      matchExpressions: [
        { key: "linkerd.io/control-plane-component", operator: "In", values: ["identity", "destination"] },
      ],
    },
    ports: [8080, 8086, 8090],
  },
];

const portsOf = (port: number | undefined): number[] | undefined => (port === undefined ? undefined : [port]);

function peerAt(address: string, ports: Peer["ports"]): Peer {
  return { kind: "network", cidr: `${address}/${isIP(address) === 6 ? 128 : 32}`, ports };
}

const refuse = ({ text }: Destination, cause: string): InputError =>
  new InputError([`--allow-egress: ${show(text)}: ${cause}`]);

/** Opens both a Service and its endpoints, since network plugins differ in which address they check. */
async function peersOfService(
  api: Api,
  { metadata, spec = {} }: V1Service,
  destination: Destination,
  signal: AbortSignal,
): Promise<(Peer | Host)[]> {
  const { port } = destination;
  const { name, namespace } = metadata ?? {};
  if (spec.externalName) return [{ host: spec.externalName, port }];
  const own = (spec.clusterIPs ?? []).filter((address) => isIP(address));
  const opened = (spec.ports ?? []).filter((it) => port === undefined || it.port === port);
  if (own.length > 0 && opened.length === 0) throw refuse(destination, `that Service has no port ${port}`);
  const published = opened.map((it) => it.port);
  const peers = own.map((address) => peerAt(address, published));
  // Nothing translates the ports of a headless Service.
  const atEndpoint = (targets: (number | string)[]): Peer["ports"] => (own.length > 0 ? targets : portsOf(port));

  if (Object.keys(spec.selector ?? {}).length > 0) {
    const ports = atEndpoint(opened.map((it) => it.targetPort ?? it.port));
    return [...peers, { kind: "pods", namespace, selector: { matchLabels: spec.selector }, ports }];
  }
  const path = `/apis/discovery.k8s.io/v1/namespaces/${namespace}/endpointslices?labelSelector=kubernetes.io/service-name=${name}`;
  for (const slice of (await requestJson<V1EndpointSliceList>(api, path, { signal })).items) {
    const served = (slice.ports ?? []).filter((it) => opened.some(({ name }) => (name ?? "") === (it.name ?? "")));
    const ports = atEndpoint(served.flatMap((it) => it.port ?? []));
    const addresses = (slice.endpoints ?? []).flatMap((it) => it.addresses).filter((address) => isIP(address));
    if (ports?.length !== 0) peers.push(...addresses.map((address) => peerAt(address, ports)));
  }
  return peers;
}

async function resolve(api: Api, destination: Destination, signal: AbortSignal): Promise<(Peer | Host)[]> {
  const ports = portsOf(destination.port);
  const find = (name: string, namespace: string): Promise<V1Service | void> =>
    api.core.readNamespacedService({ name, namespace }).catch(ignoreMissing);
  switch (destination.kind) {
    case "all":
      return [{ kind: "anywhere", ports }];
    case "network":
      return [{ kind: "network", cidr: `${destination.address}/${destination.prefix}`, ports }];
    case "namespace": {
      const { namespace } = destination;
      if (await api.core.readNamespace({ name: namespace }).catch(ignoreMissing))
        return [{ kind: "pods", namespace, ports }];
      throw refuse(destination, "the cluster has no such namespace");
    }
    case "service": {
      const service = await find(destination.name, destination.namespace);
      if (service) return peersOfService(api, service, destination, signal);
      throw refuse(destination, "the cluster has no such Service");
    }
    case "host": {
      // A pod's resolver tries NAME.NAMESPACE as a Service first.
      const [name = "", namespace, ...more] = destination.host.split(".");
      const service = namespace !== undefined && more.length === 0 && (await find(name, namespace));
      if (service) return peersOfService(api, service, destination, signal);
      return [{ host: destination.host, port: destination.port }];
    }
  }
}

/** @throws InputError for a namespace, a Service or a port of one that the cluster lacks. */
export async function resolveDestinations(
  api: Api,
  destinations: readonly Destination[],
  signal: AbortSignal,
): Promise<Omit<Allowed, "namespace">> {
  const all: (Peer | Host)[] = [];
  for (const destination of destinations) all.push(...(await resolve(api, destination, signal)));
  return { peers: all.filter((it) => "kind" in it), hosts: all.filter((it) => "host" in it) };
}

/** @throws EnvironmentError for a host with no address. */
export function peersOfHosts(hosts: Host[], addresses: Record<string, string[] | undefined>): Peer[] {
  return hosts.flatMap(({ host, port }) => {
    const found = [...new Set(addresses[host])].filter((address) => isIP(address));
    if (found.length > 0) return found.map((address) => peerAt(address, portsOf(port)));
    throw new EnvironmentError(
      `--allow-egress: the cluster finds no address for ${show(host)}. Correct the name, or give an address or a CIDR.`,
    );
  });
}
