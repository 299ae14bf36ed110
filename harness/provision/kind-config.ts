import { readFile } from "node:fs/promises";
import { parse, stringify } from "yaml";
import { EnvironmentError } from "../basics/errors.js";
import { packageFile } from "../basics/package-files.js";
import type { NodeImageName } from "../cluster/images.js";
import { isOlder, KUBERNETES_VERSION } from "../cluster/versions.js";
import { DEFAULT_SHUTDOWN_GRACE_SECONDS, DEFAULT_WORKERS, type ClusterSpec } from "../model/cluster-spec.js";

interface Patched {
  kubeadmConfigPatches?: string[];
  kubeadmConfigPatchesJSON6902?: unknown[];
}

interface KindNode extends Patched {
  role?: string;
  extraMounts?: unknown[];
}

interface KindConfig extends Patched {
  nodes?: KindNode[];
  networking?: { disableDefaultCNI?: boolean; kubeProxyMode?: string; apiServerPort?: number };
}

type WholeConfig = KindConfig & Required<Pick<KindConfig, "nodes" | "networking" | "kubeadmConfigPatches">>;

export function workerCountOf({ kindConfig, workers = DEFAULT_WORKERS }: ClusterSpec): number {
  return (kindConfig as KindConfig | undefined)?.nodes?.filter(({ role }) => role === "worker").length ?? workers;
}

export function bringsOwnNetwork(spec: ClusterSpec | undefined): boolean {
  return (spec?.kindConfig as KindConfig | undefined)?.networking?.disableDefaultCNI === true;
}

/** Refuses settings that could undo the confinement of the `packages` image, and that no later layer can override. */
export function checkConfinement(image: NodeImageName, spec: ClusterSpec): void {
  if (image !== "packages") return;
  const nodes = (spec.kindConfig as KindConfig | undefined)?.nodes ?? [];
  const refusals = [
    nodes.some(({ extraMounts }) => extraMounts?.length) &&
      "The kind configuration has extraMounts, which would open this machine to nodes that share its kernel. " +
        "Copy the files in with `docker cp` in a set-up command, or use the kindest node image.",
    nodes.some(({ kubeadmConfigPatchesJSON6902 }) => kubeadmConfigPatchesJSON6902?.length) &&
      "A node of the kind configuration has kubeadmConfigPatchesJSON6902, which kind applies after the settings that " +
        "this node image needs. Move them to the top level, or use the kindest node image.",
  ].filter(Boolean);
  if (refusals.length > 0) throw new EnvironmentError(refusals.join("\n"));
}

/** Sets only what is asked for, since the rest may be in the user's own file. */
function budgetPatches({ shutdownGraceSeconds: whole, shutdownGraceCriticalSeconds }: ClusterSpec): string[] {
  const critical = shutdownGraceCriticalSeconds ?? (whole === undefined ? undefined : Math.floor(whole / 4));
  if (critical === undefined) return [];
  const budget = whole === undefined ? {} : { shutdownGracePeriod: `${whole}s` };
  return [stringify({ kind: "KubeletConfiguration", ...budget, shutdownGracePeriodCriticalPods: `${critical}s` })];
}

/**
 * The control plane holds 13 inotify instances, and as other users it holds none of root's. It stays root where the
 * user's own file or commands may give it files that only root can read, and from 1.35, which may lack the feature gate.
 * `packages` is for cgroup v1, where instances are not short.
 */
export function hasRootControlPlane(image: NodeImageName, spec: ClusterSpec): boolean {
  const { kindConfig, setup = [], kubernetes = KUBERNETES_VERSION } = spec;
  return image === "packages" || kindConfig !== undefined || setup.length > 0 || !isOlder(kubernetes, "1.35.0");
}

const AS_OTHER_USERS = stringify({ kind: "ClusterConfiguration", featureGates: { RootlessControlPlane: true } });

/** Merges drainlab's defaults, the user's file, their other options, and what the node image needs. Later ones win. */
export async function kindConfig(image: NodeImageName, spec: ClusterSpec, apiServerPort: number): Promise<WholeConfig> {
  const read = async (...path: string[]): Promise<KindConfig> =>
    parse(await readFile(packageFile("images", ...path), "utf8")) as KindConfig;
  const workers = Array.from({ length: spec.workers ?? DEFAULT_WORKERS }, () => ({ role: "worker" }));
  const aboveOwnFile: KindConfig[] = [
    {
      networking: { apiServerPort, ...(spec.proxyMode && { kubeProxyMode: spec.proxyMode }) },
      kubeadmConfigPatches: budgetPatches(spec),
    },
    await read(image, "kind.yaml"),
  ];
  const layers: KindConfig[] = [
    await read("kind.yaml"),
    { kubeadmConfigPatches: budgetPatches({ shutdownGraceSeconds: DEFAULT_SHUTDOWN_GRACE_SECONDS }) },
    { kubeadmConfigPatches: hasRootControlPlane(image, spec) ? [] : [AS_OTHER_USERS] },
    spec.kindConfig ?? {},
    ...aboveOwnFile,
  ];
  const config = layers.reduce<WholeConfig>(
    (below, layer) => ({
      ...below,
      ...layer,
      networking: { ...below.networking, ...layer.networking },
      kubeadmConfigPatches: [...below.kubeadmConfigPatches, ...(layer.kubeadmConfigPatches ?? [])],
    }),
    { nodes: [{ role: "control-plane" }, ...workers], networking: {}, kubeadmConfigPatches: [] },
  );

  // kind applies the cluster's merge patches, then its JSON patches, then a node's own, so ours must follow those again.
  const ours = aboveOwnFile.flatMap((layer) => layer.kubeadmConfigPatches ?? []);
  const nodes = config.nodes.map((node) =>
    node.kubeadmConfigPatches?.length || config.kubeadmConfigPatchesJSON6902?.length
      ? { ...node, kubeadmConfigPatches: [...(node.kubeadmConfigPatches ?? []), ...ours] }
      : node,
  );
  return { ...config, nodes };
}
