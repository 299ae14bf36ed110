import { copyFile, mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { packageFile } from "../../harness/basics/package-files.js";
import { allEnded, NEVER } from "../../harness/basics/wait.js";
import { withScratchFolder } from "../../harness/cluster/host/cache.js";
import { kindestNode } from "../../harness/cluster/versions.js";
import { archiveFolder, writeImageArchive } from "../../harness/provision/node-image/image-archive.js";
import { contentsOf } from "../../harness/provision/node-image/node-image.js";
import { CONDA, NODE_SNAPSHOT, type PackagedImage } from "../../harness/provision/node-image/packaged-images.js";
import { addFiles, copyTree, guestFile, run, runInTree } from "./cache.js";
import { provideDisk, type Disk } from "./disk.js";
import { readKindManifest } from "./kind-source.js";
import { provideNodeBase } from "./node-base.js";
import { condaPrograms, KUBERNETES, stockTree } from "./programs.js";
import { imagesOfNode, imagesOfPods } from "./stand-ins.js";

async function writeArchives(images: PackagedImage[], programs: string, folder: string): Promise<void> {
  for (const [index, image] of images.entries()) {
    await writeImageArchive(image, programs, join(folder, `${index}.tar`), NEVER);
  }
}

/** Writes the archive of an image like `kindest/node`. `programs` is the tree that its inner images are made from. */
async function writeNodeImage(base: string, programs: string, archive: string): Promise<void> {
  await withScratchFolder(`${programs}-node-`, async (scratch) => {
    const node = join(scratch, "root");
    await copyTree(base, node);
    const source = join(node, "parts/kind");
    await copyTree(join(source, "images/base/files"), node);
    await run("chmod", "-R", "go-w", ...["etc", "usr", "kind"].map((folder) => join(node, folder)));

    const [cni, storage] = [await readKindManifest(source, "cni"), await readKindManifest(source, "storage")];
    await mkdir(join(node, "kind/manifests"));
    await writeFile(join(node, "kind/manifests/default-cni.yaml"), cni.text);
    await writeFile(join(node, "kind/manifests/default-storage.yaml"), storage.text);
    await writeFile(join(node, "kind/version"), `v${KUBERNETES}`);
    for (const name of ["kubeadm", "kubectl", "kubelet"]) {
      await copyFile(join(programs, CONDA, "bin", name), join(node, "usr/bin", name));
    }
    await writeArchives(imagesOfNode(cni.image, storage.image), programs, join(node, "parts/images"));
    await runInTree(node, "make-node.sh");

    const image = {
      name: `docker.io/${kindestNode(KUBERNETES)}`,
      path: "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
      env: ["container=docker"],
      entrypoint: ["/usr/local/bin/entrypoint", "/sbin/init"],
      stopSignal: "SIGRTMIN+3",
    };
    await archiveFolder(node, image, archive, NEVER);
  });
}

/** Debian 13 with Docker, Podman and two registries. Its limits are Linux's defaults. */
export async function provideStockDisk(): Promise<Disk> {
  const [debian = "", conda = "", nodeBase = ""] = await allEnded([stockTree(), condaPrograms(), provideNodeBase()]);
  const files = await Promise.all(["stock", "stand-ins"].map((part) => contentsOf(guestFile(part))));
  const inputs = [conda, nodeBase, files, imagesOfNode("", ""), imagesOfPods()];
  return provideDisk("stock-disk", debian, inputs, async (tree) => {
    await addFiles(guestFile("stock"), tree);
    await copyTree(conda, join(tree, CONDA));
    await runInTree(tree, "set-up-stock.sh");

    const standIns = join(tree, "stand-ins");
    await copyTree(guestFile("stand-ins"), standIns);
    await copyFile(packageFile("images/packages/Corefile"), join(standIns, "Corefile"));
    const snapshot = ["--snapshot-blob", join(tree, NODE_SNAPSHOT), "--build-snapshot", "/dev/null"];
    await run("env", "NODE_OPTIONS=", join(tree, CONDA, "bin/node"), ...snapshot);
    await writeArchives(imagesOfPods(), tree, join(tree, "images"));
    await writeNodeImage(nodeBase, tree, join(tree, "images/node.tar"));
    await rm(standIns, { recursive: true });
    await runInTree(tree, "fill-registry.sh");
  });
}
