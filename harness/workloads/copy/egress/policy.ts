/** The NetworkPolicies around a copy. They are plain JSON, since the typed client renames and drops fields. */
import type { V1NetworkPolicy, V1NetworkPolicyEgressRule, V1NetworkPolicyList } from "@kubernetes/client-node";
import type { Api } from "../../../kube/api.js";
import { requestJson } from "../../../kube/raw-api.js";
import { DNS, type Peer } from "./peers.js";

export const POLICY = {
  confining: "drainlab-egress",
  allowing: "drainlab-egress-allowed",
  before: "drainlab-check-before",
  after: "drainlab-check-after",
};

const pathIn = (namespace: string): string => `/apis/networking.k8s.io/v1/namespaces/${namespace}/networkpolicies`;

function ruleOf(peer: Peer): V1NetworkPolicyEgressRule {
  const ports = peer.ports?.flatMap((port) => ["TCP", "UDP"].map((protocol) => ({ port, protocol })));
  if (peer.kind === "anywhere") return { ports };
  if (peer.kind === "network") return { ports, to: [{ ipBlock: { cidr: peer.cidr } }] };
  const matchLabels = peer.namespace === undefined ? undefined : { "kubernetes.io/metadata.name": peer.namespace };
  return { ports, to: [{ namespaceSelector: { matchLabels }, podSelector: peer.selector }] };
}

/** Lets the pods with these labels, or else all, reach their own namespace and `peers`. */
export function egressPolicy(name: string, peers: Peer[], matchLabels?: Record<string, string>): V1NetworkPolicy {
  const egress = [{ to: [{ podSelector: {} }] }, ...peers.map(ruleOf)];
  return { metadata: { name }, spec: { podSelector: { matchLabels }, policyTypes: ["Egress"], egress } };
}

export async function createPolicy(api: Api, namespace: string, policy: object, signal: AbortSignal): Promise<void> {
  const body = JSON.stringify(policy);
  await requestJson(api, `${pathIn(namespace)}?fieldValidation=Strict`, { method: "POST", body, signal });
}

function leadsOut({ to = [], ports = [] }: V1NetworkPolicyEgressRule): boolean {
  const ofDns = DNS.flatMap((peer) => peer.ports ?? []);
  const isDns = ports.length > 0 && ports.every(({ port = 0, endPort }) => ofDns.includes(port) && !endPort);
  const staysInNamespace =
    to.length > 0 && to.every(({ ipBlock, namespaceSelector }) => !ipBlock && !namespaceSelector);
  return !isDns && !staysInNamespace;
}

/** Names the policies that open more than ours. Policies add up, and some clusters put theirs in each new namespace. */
export async function widerPolicies(api: Api, namespace: string, signal: AbortSignal): Promise<string[]> {
  const { items } = await requestJson<V1NetworkPolicyList>(api, pathIn(namespace), { signal });
  return items
    .filter(({ spec }) => spec?.policyTypes?.includes("Egress") && spec.egress?.some(leadsOut))
    .map(({ metadata }) => metadata?.name ?? "")
    .filter((name) => !Object.values(POLICY).includes(name));
}
