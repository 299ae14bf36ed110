import { NEVER, sleep } from "../../../../basics/wait.js";
import type { KindCluster } from "../../../../cluster/cluster.js";
import { requestJson } from "../../../../kube/raw-api.js";
import { announceConfinement, loadRules } from "../nodes.js";
import { openingsOf } from "../openings.js";
import { POLICY } from "../policy.js";

function peersOf({ to, ports: given }) {
  const ports = given && [...new Set(given.map(({ port }) => port))];
  if (!to) return [{ kind: "anywhere", ports }];
  return to.flatMap(({ ipBlock, namespaceSelector, podSelector }) => {
    if (ipBlock) return { kind: "network", cidr: ipBlock.cidr, ports };
    const namespace = namespaceSelector?.matchLabels?.["kubernetes.io/metadata.name"];
    return namespaceSelector ? { kind: "pods", namespace, selector: podSelector, ports } : [];
  });
}

/**
 * No network that the tests have enforces a NetworkPolicy, so this copies a namespace's policies to the nodes' firewall.
 * That tells no pod of a namespace from another, so it leaves out the policy of the pod that runs before the others.
 * The caller removes the firewall.
 */
export function enforceWithFirewall(cluster: KindCluster, except?: string) {
  const known = new Map();
  let isStopped = false;

  async function enforce(namespace: string, policies) {
    const rules = policies.flatMap(({ metadata, spec }) =>
      metadata.name === POLICY.before ? [] : (spec.egress ?? []),
    );
    if (known.get(namespace)?.count === rules.length) return;
    const tag = known.get(namespace)?.tag ?? announceConfinement(cluster, namespace);
    const openings = (await Promise.all(rules.flatMap(peersOf).map((peer) => openingsOf(cluster.api, peer)))).flat();
    const { items } = await cluster.api.core.listNode();
    const loading = items.map(({ metadata, spec }) => {
      const elsewhere = items.map((it) => it.spec.podCIDR).filter((cidr) => cidr !== spec.podCIDR);
      const nodeRules = { tag, here: spec.podCIDR, elsewhere, openings };
      return loadRules(cluster, metadata.name, namespace, nodeRules, NEVER);
    });
    await Promise.all(loading);
    known.set(namespace, { tag, count: rules.length });
  }

  async function keepEnforcing() {
    while (!isStopped) {
      const { items } = await requestJson(cluster.api, "/apis/networking.k8s.io/v1/networkpolicies", { signal: NEVER });
      for (const { metadata } of items.filter((it) => it.metadata.name === POLICY.confining)) {
        const policies = items.filter((it) => it.metadata.namespace === metadata.namespace);
        if (metadata.namespace !== except) await enforce(metadata.namespace, policies);
      }
      await sleep(100);
    }
  }
  const running = keepEnforcing();
  return { stop: () => ((isStopped = true), running), covers: (namespace: string) => known.has(namespace) };
}
