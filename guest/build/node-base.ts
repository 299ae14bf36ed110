import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { build, copyTree, debianTree, guestFile, runInTree } from "./cache.js";

// These are the packages of kind's base image, less those for NFS, iSCSI and FUSE.
const PACKAGES = [
  ...["systemd", "conntrack", "iptables", "nftables", "iproute2", "ethtool", "kmod", "libseccomp2", "pigz"],
  ...["ca-certificates", "curl", "jq", "procps"],
];

/** Returns a node's Debian, with what else must be downloaded for it in `/parts`. kind's source is in `/parts/kind`. */
export async function provideNodeBase(): Promise<string> {
  const debian = await debianTree("node-debian", PACKAGES);
  const script = "fetch-node-parts.sh";
  const folder = await build(
    "node-base",
    [debian, await readFile(guestFile("scripts", script), "utf8")],
    async (into) => {
      await copyTree(debian, join(into, "tree"));
      await runInTree(join(into, "tree"), script, { online: true });
    },
  );
  return join(folder, "tree");
}
