import { mkdir, rename, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { cachedBuild, type BuildKey } from "../../cluster/host/cache.js";
import type { Context } from "../../cluster/host/context.js";
import { BOOTSTRAP_PACKAGES, bootstrapDebian, DEBIAN_SUITE, type HostPackages } from "../host/debian.js";
import { installFromCondaForge } from "../host/requirements.js";

export const ENGINE_HOST_PACKAGES: HostPackages = {
  ...BOOTSTRAP_PACKAGES,
  ip: "iproute2",
  iptables: "iptables",
  runc: "runc",
};

// Not the host's docker.io: Debian 12's cannot start a privileged container where the host withholds a capability,
// and installing it would start a daemon.
const inputs = {
  suite: DEBIAN_SUITE,
  debian: ["docker.io"],
  conda: ["docker-cli=29.5.2"],
  programs: [
    "debian/usr/sbin/dockerd",
    "debian/usr/sbin/docker-proxy",
    "debian/usr/bin/containerd",
    "debian/usr/bin/containerd-shim-runc-v2",
    "debian/usr/bin/tini-static",
    "conda/bin/docker",
  ],
};

const ENGINE_BUILD: BuildKey = { kind: "engine", inputs };

/** Returns the folder that holds dockerd, its helpers and its client. */
export async function provideEnginePrograms(context: Context): Promise<string> {
  const build = await cachedBuild(context.home, ENGINE_BUILD, async (folder) => {
    context.note("Unpacking a Docker engine from Debian and conda-forge packages (once)");
    const scratch = join(folder, "scratch");
    await mkdir(scratch);
    await mkdir(join(folder, "bin"));
    await bootstrapDebian(join(scratch, "debian"), "extract", inputs.debian, context.signal);
    await installFromCondaForge(join(scratch, "conda"), inputs.conda, context.signal);
    for (const program of inputs.programs) await rename(join(scratch, program), join(folder, "bin", basename(program)));
    await rm(scratch, { recursive: true });
  });
  return join(build, "bin");
}
