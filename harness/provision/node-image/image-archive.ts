import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { chmod, mkdir, rm, symlink, writeFile } from "node:fs/promises";
import { dirname, join, normalize } from "node:path";
import { pipeline } from "node:stream/promises";
import { askCommand, runCommand } from "../../cluster/host/command.js";
import { systemPath } from "../host/debian.js";
import { IMAGE_PATH, type PackagedImage } from "./packaged-images.js";

export async function createTar(cwd: string, args: string[], signal: AbortSignal): Promise<void> {
  await runCommand("tar", ["--create", ...args], { cwd, signal });
}

/** Writes `image` to `archive` as `docker save` would, from the files under `tree`. It needs no engine. */
export async function writeImageArchive(
  image: PackagedImage,
  tree: string,
  archive: string,
  signal: AbortSignal,
): Promise<void> {
  const stage = "/image/root";
  const options = { env: { PATH: systemPath() }, signal };
  const paths = new Set([...image.programs, ...(image.files ?? [])]);
  for (const program of image.programs) {
    // ldd fails on a static program, which needs nothing.
    const listing = (await askCommand("chroot", [tree, "/usr/bin/ldd", program], options)) ?? "";
    for (const [library] of listing.matchAll(/(?<=\s)\/\S+/g)) paths.add(normalize(library));
  }
  await mkdir(join(tree, stage), { recursive: true });
  // The files are copied under chroot, so that the tree's absolute links point into the tree.
  const copy = ["/usr/bin/cp", "--recursive", "--dereference", "--parents", ...paths, stage];
  await runCommand("chroot", [tree, ...copy], options);
  for (const [path, target] of Object.entries(image.links ?? {})) {
    await mkdir(dirname(join(tree, stage, path)), { recursive: true });
    await symlink(target, join(tree, stage, path));
  }
  await archiveFolder(join(tree, stage), image, archive, signal);
  await rm(join(tree, "image"), { recursive: true });
}

/** Makes an image of all that is in `root`, with working files beside that folder. */
export async function archiveFolder(
  root: string,
  image: Pick<PackagedImage, "name" | "env" | "entrypoint" | "stopSignal"> & { architecture?: string; path?: string },
  archive: string,
  signal: AbortSignal,
): Promise<void> {
  const work = dirname(root);
  await mkdir(join(root, "tmp"), { recursive: true });
  // Our pods are not root, and the umask may be strict.
  await runCommand("chmod", ["-R", "a+rX", root], { signal });
  await chmod(join(root, "tmp"), 0o1777);
  await createTar(work, ["--numeric-owner", "--file", "layer.tar", "-C", root, "."], signal);

  const layer = createHash("sha256");
  await pipeline(createReadStream(join(work, "layer.tar")), layer);
  const config = {
    os: "linux",
    architecture: image.architecture ?? "amd64",
    config: {
      Env: [`PATH=${image.path ?? IMAGE_PATH}`, ...(image.env ?? [])],
      Entrypoint: image.entrypoint,
      StopSignal: image.stopSignal,
    },
    rootfs: { type: "layers", diff_ids: [`sha256:${layer.digest("hex")}`] },
  };
  const manifest = [{ Config: "config.json", RepoTags: [image.name], Layers: ["layer.tar"] }];
  await writeFile(join(work, "config.json"), JSON.stringify(config));
  await writeFile(join(work, "manifest.json"), JSON.stringify(manifest));

  await mkdir(dirname(archive), { recursive: true });
  await createTar(work, ["--file", archive, "manifest.json", "config.json", "layer.tar"], signal);
}
