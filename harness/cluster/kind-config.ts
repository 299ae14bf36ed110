import { readFile } from "node:fs/promises";
import { parse, stringify } from "yaml";
import { EnvironmentError } from "../errors.js";
import { packageFile } from "../package-files.js";
import { DEFAULT_SHUTDOWN_GRACE_SECONDS, DEFAULT_WORKERS, type ClusterSpec } from "../scenario/cluster-spec.js";
import type { NodeImageName } from "./node-image/node-image.js";

interface KindConfig {
  nodes?: { role?: string; extraMounts?: unknown[] }[];
  networking?: { disableDefaultCNI?: boolean; kubeProxyMode?: string; apiServerPort?: number };
  kubeadmConfigPatches?: string[];
}

export function bringsOwnNetwork(spec: ClusterSpec | undefined): boolean {
  return (spec?.kindConfig as KindConfig | undefined)?.networking?.disableDefaultCNI === true;
}

/** A node of the `packages` image is kept from the host's files, and a mount could hand it any of them. */
export function checkConfinement(image: NodeImageName, spec: ClusterSpec): void {
  if (
    image !== "packages" ||
    !(spec.kindConfig as KindConfig | undefined)?.nodes?.some(({ extraMounts }) => extraMounts)
  )
    return;
  throw new EnvironmentError(
    "The kind configuration has extraMounts, which would open this machine to nodes that share its kernel. " +
      "Copy the files in with `docker cp` in a set-up command, or use the kindest node image.",
  );
}

function budgetPatch({
  shutdownGraceSeconds = DEFAULT_SHUTDOWN_GRACE_SECONDS,
  shutdownGraceCriticalSeconds,
}: ClusterSpec): string {
  return stringify({
    kind: "KubeletConfiguration",
    shutdownGracePeriod: `${shutdownGraceSeconds}s`,
    shutdownGracePeriodCriticalPods: `${shutdownGraceCriticalSeconds ?? Math.floor(shutdownGraceSeconds / 4)}s`,
  });
}

/** In rising order of weight: drainlab's defaults, the user's own file, their other wishes, and what the node image needs. */
export async function kindConfig(
  image: NodeImageName,
  spec: ClusterSpec,
  apiServerPort: number,
): Promise<Required<KindConfig>> {
  const read = async (...path: string[]): Promise<KindConfig> =>
    parse(await readFile(packageFile("images", ...path), "utf8")) as KindConfig;
  const hasBudget = (spec.shutdownGraceSeconds ?? spec.shutdownGraceCriticalSeconds) !== undefined;
  const workers = Array.from({ length: spec.workers ?? DEFAULT_WORKERS }, () => ({ role: "worker" }));
  const layers: KindConfig[] = [
    await read("kind.yaml"),
    { kubeadmConfigPatches: [budgetPatch({})] },
    spec.kindConfig ?? {},
    {
      networking: { apiServerPort, ...(spec.proxyMode && { kubeProxyMode: spec.proxyMode }) },
      kubeadmConfigPatches: hasBudget ? [budgetPatch(spec)] : [],
    },
    await read(image, "kind.yaml"),
  ];
  return layers.reduce<Required<KindConfig>>(
    (below, layer) => ({
      ...below,
      ...layer,
      networking: { ...below.networking, ...layer.networking },
      kubeadmConfigPatches: [...below.kubeadmConfigPatches, ...(layer.kubeadmConfigPatches ?? [])],
    }),
    { nodes: [{ role: "control-plane" }, ...workers], networking: {}, kubeadmConfigPatches: [] },
  );
}
