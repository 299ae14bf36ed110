import { mkdir, readFile, symlink } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { allEnded, NEVER } from "../../harness/basics/wait.js";
import { drainlabHome } from "../../harness/cluster/host/context.js";
import { withClusterLock } from "../../harness/cluster/host/lock.js";
import { KUBERNETES_VERSION } from "../../harness/cluster/versions.js";
import { ENGINE_HOST_PACKAGES, provideEnginePrograms } from "../../harness/provision/engine/programs.js";
import { provideNodeTree } from "../../harness/provision/node-image/node-tree.js";
import { CONDA } from "../../harness/provision/node-image/packaged-images.js";
import { condaEnvironment, copyTree, debianTree, guestFile, run } from "./cache.js";
import { provideDisk, type Disk } from "./disk.js";
import { BOOT_PACKAGES, condaPrograms } from "./programs.js";

/** The guest is offline, so it gets these from drainlab's cache on the host. Making them starts no engine. */
const ownEngineBuilds = (): Promise<string[]> =>
  withClusterLock({ home: drainlabHome(), signal: NEVER, note: console.error }, async (context) => [
    dirname(await provideEnginePrograms(context)),
    await provideNodeTree(KUBERNETES_VERSION, context),
  ]);

/** Debian 12 with no container engine, and with all that drainlab needs to start its own. */
export async function provideBareDisk(): Promise<Disk> {
  const packages = [...BOOT_PACKAGES, "nftables", ...Object.values(ENGINE_HOST_PACKAGES)];
  const [debian = "", conda = "", micromamba = ""] = await allEnded([
    debianTree("bare-tree", packages, "bookworm"),
    condaPrograms(),
    condaEnvironment("micromamba", ["micromamba"]),
  ]);
  const builds = await ownEngineBuilds();
  const printState = guestFile("print-state");
  const inputs = [conda, micromamba, builds, await readFile(printState, "utf8")];
  return provideDisk("bare-disk", debian, inputs, async (tree) => {
    const [bin, cache] = [join(tree, "usr/local/bin"), join(tree, "root/.cache/drainlab/builds")];
    await copyTree(conda, join(tree, CONDA));
    for (const name of ["node", "npm", "npx", "kind", "kubectl"])
      await symlink(join(CONDA, "bin", name), join(bin, name));
    await run("install", "-t", bin, join(micromamba, "bin/micromamba"), printState);
    await mkdir(cache, { recursive: true });
    for (const build of builds) await copyTree(build, join(cache, basename(build)));
  });
}
