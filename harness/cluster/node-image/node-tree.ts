import { rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { cachedBuild, type BuildKey } from "../cache.js";
import { runCommand } from "../command.js";
import type { Context } from "../context.js";
import { bootstrapDebian, DEBIAN_SUITE } from "../debian.js";
import { installFromCondaForge } from "../throwaway-host.js";
import { KUBERNETES_VERSION } from "../versions.js";
import { writeImageArchive } from "./image-archive.js";
import { CONDA, IMAGE_PATH, NODE_SNAPSHOT, PACKAGED_IMAGES } from "./packaged-images.js";

const inputs = {
  // Raise this when the steps below, or those of writeImageArchive, change what they make.
  revision: 1,
  suite: DEBIAN_SUITE,
  debian: [
    ...["systemd", "systemd-sysv", "dbus", "kmod", "procps", "curl", "ca-certificates"],
    ...["containerd", "runc", "containernetworking-plugins"],
    ...["iptables", "nftables", "conntrack", "iproute2", "ethtool", "netbase"],
    ...["etcd-server", "catatonit", "nginx"],
  ],
  conda: [
    ...["server", "node", "client"].map((part) => `kubernetes-${part}=${KUBERNETES_VERSION}`),
    "coredns=1.8.4",
    "nodejs=24",
  ],
  nodePrograms: ["kubelet", "kubeadm", "kubectl"],
  images: PACKAGED_IMAGES,
  imagePath: IMAGE_PATH,
};

export const NODE_TREE_BUILD: BuildKey = { kind: "node-tree", inputs };
export const NODE_TREE_FILE = "tree.tar";

/** Returns the folder with the archive of a node's file system: Debian, Kubernetes, and every image that it will run. */
export function provideNodeTree(context: Context): Promise<string> {
  const { signal } = context;
  return cachedBuild(context.home, NODE_TREE_BUILD, async (folder) => {
    const tree = join(folder, "tree");
    context.note("Installing Debian packages for the nodes (once)");
    await bootstrapDebian(tree, "minbase", inputs.debian, signal);
    context.note("Installing Kubernetes and Node.js from conda-forge (once)");
    await installFromCondaForge(join(folder, "conda"), inputs.conda, signal);
    await rename(join(folder, "conda"), join(tree, CONDA));

    context.note("Making container images from them (once)");
    const snapshot = ["--snapshot-blob", join(tree, NODE_SNAPSHOT), "--build-snapshot", "/dev/null"];
    await runCommand(join(tree, CONDA, "bin/node"), snapshot, { env: { NODE_OPTIONS: "" }, signal });
    for (const [index, image] of inputs.images.entries()) {
      await writeImageArchive(image, tree, join(tree, "kind/images", image.role, `${index}.tar`), signal);
    }
    for (const name of inputs.nodePrograms) await rename(join(tree, CONDA, "bin", name), join(tree, "usr/bin", name));
    await rm(join(tree, CONDA), { recursive: true });
    await writeFile(join(tree, "kind/version"), `v${KUBERNETES_VERSION}`);

    await runCommand("tar", ["--create", "--numeric-owner", "--file", NODE_TREE_FILE, "-C", tree, "."], {
      cwd: folder,
      signal,
    });
    await rm(tree, { recursive: true });
  });
}
