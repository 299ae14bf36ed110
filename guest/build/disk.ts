import { copyFile, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { contentsOf } from "../../harness/provision/node-image/node-image.js";
import { addFiles, build, copyTree, guestFile, run, runInTree } from "./cache.js";

/** Only what is written takes room. */
const DISK_SIZE = "40G";

export interface Disk {
  /** A raw ext4 image. A guest writes to an overlay, and never to this. */
  file: string;
  kernel: string;
  initrd: string;
  /** The private SSH key that lets any of the guest's users in. */
  key: string;
}

/** Returns a disk with a copy of the tree `debian`, to which `fill` has added what this guest needs. */
export async function provideDisk(
  kind: string,
  debian: string,
  inputs: unknown,
  fill: (tree: string) => Promise<void>,
): Promise<Disk> {
  const diskIn = (folder: string): Disk => ({
    file: join(folder, "disk.raw"),
    kernel: join(folder, "vmlinuz"),
    initrd: join(folder, "initrd.img"),
    key: join(folder, "key"),
  });
  const files = await Promise.all(["common", "scripts"].map((part) => contentsOf(guestFile(part))));
  const built = await build(kind, [debian, files, inputs], async (folder) => {
    const [tree, disk] = [join(folder, "tree"), diskIn(folder)];
    await copyTree(debian, tree);
    await addFiles(guestFile("common"), tree);
    await run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", disk.key);
    await run("install", "-m", "644", `${disk.key}.pub`, join(tree, "etc/ssh/key-of-tests.pub"));
    await runInTree(tree, "set-up-guest.sh");
    await fill(tree);

    for (const name of await readdir(join(tree, "boot"))) {
      if (name.startsWith("vmlinuz")) await copyFile(join(tree, "boot", name), disk.kernel);
      if (name.startsWith("initrd")) await copyFile(join(tree, "boot", name), disk.initrd);
    }
    await run("mke2fs", "-q", "-t", "ext4", "-d", tree, disk.file, DISK_SIZE);
    await rm(tree, { recursive: true });
  });
  return diskIn(built);
}
