/** Explains how the confinement of a copy may have caused its failure. */
import type { V1Pod, V1Service } from "@kubernetes/client-node";
import type { Api } from "../../../kube/api.js";
import { selects } from "../../../manifests/relations.js";
import { hasEnded } from "../../../model/kubernetes/object-status.js";

const MOST_NAMED = 5;
/** What a program that cannot reach something looks like from outside. */
const MAY_BE_BLOCKED =
  /crashed|fails its probe|still starting|did not succeed|gets 5\d\d|gets no answer|longer than the limit|nothing listens/;
const FAILED_LOOKUP =
  /ENOTFOUND|EAI_AGAIN|no such host|server misbehaving|UnknownHost|name resolution|service not known|not (resolve|translate) host/i;

/** Names refused addresses as `--allow-egress` takes them. One in the copy's namespace was only not up yet. */
export async function nameRefused({ core }: Api, copyNamespace: string, refused: string[]): Promise<string[]> {
  if (refused.length === 0) return [];
  const [services, pods] = await Promise.all([core.listServiceForAllNamespaces(), core.listPodForAllNamespaces()]);
  const names = refused.flatMap((target) => {
    const [address] = target.split(":");
    const pod = pods.items.find((it: V1Pod) => it.status?.podIP === address && !it.spec?.hostNetwork && !hasEnded(it));
    const leadsThere = ({ metadata, spec }: V1Service): boolean =>
      spec?.clusterIP === address ||
      (spec?.selector !== undefined &&
        metadata?.namespace === pod?.metadata?.namespace &&
        selects({ matchLabels: spec.selector }, pod?.metadata?.labels));
    const service = services.items.find(leadsThere)?.metadata;
    const namespace = service?.namespace ?? pod?.metadata?.namespace;
    if (namespace === copyNamespace) return [];
    if (service) return `${service.name}.${namespace}.svc`;
    return pod ? `namespace/${namespace}` : target;
  });
  return [...new Set(names)];
}

export function describeRefused(names: string[]): string | undefined {
  if (names.length === 0) return undefined;
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
  return (
    `The copy has no way out of its namespace, and was refused ${names.slice(0, MOST_NAMED).join(", ")}${more}. ` +
    `Give it a stand-in with --with, or open the real one, as with --allow-egress ${names[0]}.`
  );
}

/**
 * Adds a hint to the reason that a trial cannot go on. It goes after the first line, since a pod's log may follow.
 * `refused` is undefined under a NetworkPolicy, which keeps no list. `planned` is what the manifests show as blocked.
 */
export function withConfinement(reason: string, refused: string[] | undefined, planned?: string): string {
  const isSuspect = (refused ? FAILED_LOOKUP : MAY_BE_BLOCKED).test(reason);
  const hint =
    "The copy has no way out of its namespace. If it needs something outside, give it a stand-in with --with, " +
    "or open the real one with --allow-egress HOST:PORT.";
  const addition = describeRefused(refused ?? []) ?? (isSuspect ? (planned ?? hint) : undefined);
  const [first, ...rest] = reason.split("\n");
  return addition === undefined ? reason : [`${first} ${addition}`, ...rest].join("\n");
}
