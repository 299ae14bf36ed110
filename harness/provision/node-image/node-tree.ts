import { rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { cachedBuild, type BuildKey } from "../../cluster/host/cache.js";
import { runCommand } from "../../cluster/host/command.js";
import type { Context } from "../../cluster/host/context.js";
import { bootstrapDebian, DEBIAN_SUITE } from "../host/debian.js";
import { installFromCondaForge } from "../host/requirements.js";
import { createTar, writeImageArchive } from "./image-archive.js";
import { CONDA, IMAGE_PATH, NODE_SNAPSHOT, packagedImages, type PackagedImage } from "./packaged-images.js";

interface Inputs {
  revision: number;
  suite: string;
  debian: string[];
  conda: string[];
  nodePrograms: string[];
  unused: string[];
  images: PackagedImage[];
  imagePath: string;
}

const inputsFor = (kubernetes: string): Inputs => ({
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
    ...["server", "node", "client"].map((part) => `kubernetes-${part}=${kubernetes}`),
    "coredns=1.8.4",
    "nodejs=24",
  ],
  nodePrograms: ["kubelet", "kubeadm", "kubectl"],
  // Every start of a cluster unpacks the tree.
  unused: [
    ...["doc", "man", "locale"].map((name) => `usr/share/${name}`),
    ...["etcd", "etcdutl", "containerd-shim", "containerd-shim-runc-v1"].map((name) => `usr/bin/${name}`),
  ],
  images: packagedImages(kubernetes),
  imagePath: IMAGE_PATH,
});

export const nodeTreeBuild = (kubernetes: string): BuildKey => ({ kind: "node-tree", inputs: inputsFor(kubernetes) });
export const NODE_TREE_FILE = "tree.tar";

/** Returns the folder with the archive of a node's file system: Debian, Kubernetes, and every image that it will run. */
export function provideNodeTree(kubernetes: string, context: Context): Promise<string> {
  const { signal } = context;
  const inputs = inputsFor(kubernetes);
  return cachedBuild(context.home, nodeTreeBuild(kubernetes), async (folder) => {
    const tree = join(folder, "tree");
    // This comes first, since conda-forge may not have that version.
    context.note(`Installing Kubernetes ${kubernetes} and Node.js from conda-forge (once)`);
    await installFromCondaForge(join(folder, "conda"), inputs.conda, signal);
    context.note("Installing Debian packages for the nodes (once)");
    await bootstrapDebian(tree, "minbase", inputs.debian, signal);
    await rename(join(folder, "conda"), join(tree, CONDA));

    context.note("Making container images from them (once)");
    const snapshot = ["--snapshot-blob", join(tree, NODE_SNAPSHOT), "--build-snapshot", "/dev/null"];
    await runCommand(join(tree, CONDA, "bin/node"), snapshot, { env: { NODE_OPTIONS: "" }, signal });
    for (const [index, image] of inputs.images.entries()) {
      await writeImageArchive(image, tree, join(tree, "kind/images", image.role, `${index}.tar`), signal);
    }
    for (const name of inputs.nodePrograms) await rename(join(tree, CONDA, "bin", name), join(tree, "usr/bin", name));
    for (const path of [CONDA, ...inputs.unused]) await rm(join(tree, path), { recursive: true, force: true });
    await writeFile(join(tree, "kind/version"), `v${kubernetes}`);

    await createTar(folder, ["--numeric-owner", "--file", NODE_TREE_FILE, "-C", tree, "."], signal);
    await rm(tree, { recursive: true });
  });
}
