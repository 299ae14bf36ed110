import type { Blame, Problems } from "../../input/problems.js";
import type { Destination } from "../../manifests/egress/destinations.js";
import type { WorkloadOptions } from "../../manifests/pick/options.js";
import { DEFAULT_WORKERS, type ClusterSpec } from "../../model/cluster-spec.js";
import type { KubeObject } from "../../model/kubernetes/objects.js";
import type { Trial } from "../../model/trial.js";
import type { SettingsSpec } from "../../scenario/schema/settings.js";
import type { Overrides } from "../options/flags.js";
import { withPatch, withSettings } from "../vary.js";
import { upgradeOf } from "./upgrade.js";
import { readSources } from "./user-sources.js";
import { pick, variantOf, type Planning, type UserVariant } from "./user-variant.js";

export function planningOf(
  { context, resourceRequests, patcher, render }: Overrides,
  cluster: ClusterSpec,
  egress: Destination[],
  problems: Problems,
): Planning {
  return {
    targetCluster: { isOwn: context === undefined, keepsResourceRequests: resourceRequests !== false, egress },
    workers: cluster.workers ?? DEFAULT_WORKERS,
    hasChosenNodes: [context, cluster.workers, cluster.kindConfig].some((it) => it !== undefined),
    patcher: patcher ?? (() => Promise.reject(new Error("Patches to manifests need a patcher"))),
    render,
    problems,
  };
}

export interface UserSource {
  /** The workload as its manifest has it, and the index of the container that serves. */
  original: { workload: KubeObject; serving: number };
  /** If there is an old version, `upgrade` is the same variant as an upgrade from that. */
  makeVariant(
    this: void,
    set: SettingsSpec,
    patches: Trial["patches"],
    blame: Blame,
  ): Promise<(UserVariant & { upgrade?: UserVariant }) | undefined>;
}

/** Reads the manifests once for all of their variants. @throws InputError if they cannot be read. */
export async function readUserWorkload(asked: WorkloadOptions, planning: Planning): Promise<UserSource | undefined> {
  const { patcher, problems } = planning;
  const sources = await readSources(asked, planning);
  if (!sources) return undefined;
  const { current, old, secrets } = sources;
  const options = { ...asked, name: sources.name };
  const original = pick(current, options, problems);
  if (!original) return undefined;

  const makeVariant: UserSource["makeVariant"] = async (set, patches, blame) => {
    if (original.workload.kind === "DaemonSet" && set.replicas !== undefined)
      return void blame("a DaemonSet has a pod on each node, so it takes no replicas");
    let input = withSettings(current.own, original, set);
    for (const patch of patches) {
      const patched = await withPatch(input, original.workload, patch, patcher);
      if ("refusal" in patched) return void blame(patched.refusal);
      input = patched;
    }
    const made = variantOf({ ...current, own: input, other: old?.own }, options, planning);
    const isVaried = patches.length > 0 || [set.grace, set.preStop, set.budget].some((it) => it !== undefined);
    const completed = (it: UserVariant): UserVariant => {
      const outline = it.workload.outline && { ...it.workload.outline, isVaried };
      return { ...it, workload: { ...it.workload, outline }, secrets: [...it.secrets, ...secrets] };
    };
    const variant = made && completed(made);
    if (!variant || !old) return variant;
    const upgrade = upgradeOf(old, { ...current, own: input }, set.replicas, options, planning);
    return upgrade && { ...variant, upgrade: completed(upgrade) };
  };
  const workload = original.workload.value as KubeObject;
  return { original: { workload, serving: original.entrance.container }, makeVariant };
}
