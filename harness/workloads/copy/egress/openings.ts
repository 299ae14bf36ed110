import { isIPv4 } from "node:net";
import type { V1Pod } from "@kubernetes/client-node";
import type { Api } from "../../../kube/api.js";
import { hasEnded } from "../../../model/kubernetes/object-status.js";
import { labelSelectorOf } from "../../../observe/namespace.js";
import type { Peer } from "./peers.js";
import type { Opening } from "./rules.js";

function numbersOf(ports: Peer["ports"], pod?: V1Pod): number[] | undefined {
  const named = pod?.spec?.containers.flatMap((container) => container.ports ?? []) ?? [];
  return ports?.flatMap((port) =>
    typeof port === "number" ? port : (named.find(({ name }) => name === port)?.containerPort ?? []),
  );
}

/** The addresses that a peer has now. drainlab's cluster has only IPv4. */
export async function openingsOf({ core }: Api, peer: Peer): Promise<Opening[]> {
  if (peer.kind !== "pods") {
    const cidr = peer.kind === "anywhere" ? "0.0.0.0/0" : peer.cidr;
    return isIPv4(cidr.split("/")[0] ?? "") ? [{ cidr, ports: numbersOf(peer.ports) }] : [];
  }
  const { namespace, selector = {}, ports } = peer;
  const labelSelector = labelSelectorOf(selector);
  const { items } = await (namespace === undefined
    ? core.listPodForAllNamespaces({ labelSelector })
    : core.listNamespacedPod({ namespace, labelSelector }));
  return items.flatMap((pod) => {
    const address = pod.status?.podIP ?? "";
    // A pod on the host network has the node's address, so opening all of its ports would open the node.
    const opensNode = pod.spec?.hostNetwork && !ports;
    if (!isIPv4(address) || hasEnded(pod) || opensNode) return [];
    return { cidr: `${address}/32`, ports: numbersOf(ports, pod) };
  });
}
