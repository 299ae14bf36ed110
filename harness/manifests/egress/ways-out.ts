/** Finds what in the input would let a copy bypass its egress rules. */
import { isBuiltIn, mapsIn, type KubeObject } from "../../model/kubernetes/objects.js";
import { hostAndPort } from "../../text/address.js";
import { containersOf, itemsOf, listOf, podSpecsIn, type Fields } from "../pods.js";
import { allows, opensAll, type Destination } from "./destinations.js";

const EGRESS_RULES = ["egress", "egressDeny"];
/** The field's name in Kubernetes, and in Calico. */
const TYPES = ["policyTypes", "types"];
const SECOND_NETWORK = ["k8s.v1.cni.cncf.io/networks", "v1.multus-cni.io/default-network"];

/** The specs of a policy of Kubernetes, Cilium, Calico, Antrea or a cloud. Cilium's can have a list of them. */
const rulesOf = (object: KubeObject): Fields[] =>
  object.kind.endsWith("NetworkPolicy") ? [...itemsOf([object.spec]), ...itemsOf(object.specs)] : [];

const typesOf = (spec: Fields): unknown[] => TYPES.flatMap((key) => listOf(spec[key]));

const hasEgress = (spec: Fields): boolean =>
  typesOf(spec).includes("Egress") || EGRESS_RULES.some((key) => listOf(spec[key]).length > 0);

function isOnlyEgress(spec: Fields, policy: KubeObject): boolean {
  if (typesOf(spec).length > 0) return typesOf(spec).every((type) => type === "Egress");
  // With no types, a built-in NetworkPolicy always governs ingress too.
  return !isBuiltIn(policy) && hasEgress(spec) && listOf(spec.ingress).length + listOf(spec.ingressDeny).length === 0;
}

export const governsOnlyEgress = (object: KubeObject): boolean =>
  rulesOf(object).length > 0 && rulesOf(object).every((spec) => isOnlyEgress(spec, object));

/** Policies are additive, so these rules could undo drainlab's. Changes `object`, and returns whether it had any. */
export function dropEgressRules(object: KubeObject): boolean {
  if (!rulesOf(object).some(hasEgress)) return false;
  if (object.specs) object.specs = itemsOf(object.specs).filter((spec) => !isOnlyEgress(spec, object));
  if (itemsOf([object.spec]).some((spec) => isOnlyEgress(spec, object))) delete object.spec;
  for (const spec of rulesOf(object)) {
    for (const key of EGRESS_RULES) delete spec[key];
    for (const key of TYPES) if (spec[key]) spec[key] = listOf(spec[key]).filter((type) => type !== "Egress");
  }
  return true;
}

/** Describes each way in which its pods could connect out past any policy, and what to do about it. */
export function unconfinedIn(object: KubeObject, allowed: Destination[]): string[] {
  if (opensAll(allowed)) return [];
  const pods = podSpecsIn(object);
  const hasSecond = [...mapsIn(object)].some(
    ([map, path]) => path.at(-1) === "annotations" && SECOND_NETWORK.some((key) => map[key]),
  );
  const unconfined = (what: string): string =>
    `has ${what}, so nothing can keep a copy from your real services; accept that with --allow-egress all`;
  const fromTheNode = [...mapsIn(pods.flatMap(containersOf))].flatMap(([{ host, port }, path]) => {
    if (path.at(-1) !== "httpGet" && path.at(-1) !== "tcpSocket") return [];
    if (typeof host !== "string" || /^(|localhost|127\.[\d.]+|::1?|0\.0\.0\.0)$/.test(host)) return [];
    const number = Number(port) || undefined;
    const address = number === undefined ? host : hostAndPort(host, number);
    return allows(allowed, host, number)
      ? []
      : `has the kubelet call ${address} for its ${String(path.at(-2))}, which no policy can stop; remove that host, or accept it with --allow-egress ${address}`;
  });
  return [
    ...(pods.some(({ hostNetwork }) => hostNetwork) ? [unconfined("hostNetwork")] : []),
    ...(pods.length > 0 && hasSecond ? [unconfined("a second network, from Multus")] : []),
    ...fromTheNode,
  ];
}
