import { existsSync } from "node:fs";
import { mkdir, symlink } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import which from "which";
import { withScratchFolder } from "../../cluster/host/cache.js";
import { runCommand } from "../../cluster/host/command.js";

const PROGRAMS = ["micromamba", "mamba", "conda"];
const TIMEOUT_MS = 20 * 60_000;

/** Where users keep their mirrors, proxies and certificates, relative to their home. */
const SETTINGS = [
  ".condarc",
  ".mambarc",
  ".netrc",
  ".config/conda",
  ".config/mamba",
  ".conda/.condarc",
  ".conda/condarc",
  ".conda/condarc.d",
];

export async function findConda(): Promise<string | undefined> {
  for (const program of PROGRAMS) {
    const path = await which(program, { nothrow: true });
    if (path) return resolve(path);
  }
  return undefined;
}

/** Installs `specs` from conda-forge in `prefix`, which must not exist yet, and leaves nothing else behind. */
export async function createCondaEnvironment(
  conda: string,
  prefix: string,
  specs: string[],
  signal: AbortSignal,
): Promise<void> {
  // The scratch folder lies beside the prefix, so that packages can be hard-linked instead of copied.
  await withScratchFolder(`${prefix}-scratch-`, async (scratch) => {
    await linkSettings(scratch);
    const channel = ["--override-channels", "--channel", "conda-forge"];
    const create = ["create", "--yes", "--quiet", "--prefix", prefix, ...channel, ...specs];
    await runCommand(conda, create, { env: confinedTo(scratch), timeoutMs: TIMEOUT_MS, signal });
  });
}

function confinedTo(scratch: string): Record<string, string> {
  return {
    // micromamba has no setting that keeps an environment out of ~/.conda/environments.txt.
    HOME: scratch,
    XDG_CACHE_HOME: join(scratch, "cache"),
    XDG_DATA_HOME: join(scratch, "data"),
    CONDA_PKGS_DIRS: join(scratch, "packages"),
    CONDA_REGISTER_ENVS: "false",
    // Symbolic links would point into the package cache, which is about to go.
    CONDA_ALWAYS_SOFTLINK: "false",
    CONDA_ALLOW_SOFTLINKS: "false",
    MAMBA_ALWAYS_SOFTLINK: "false",
    MAMBA_ALLOW_SOFTLINKS: "false",
  };
}

async function linkSettings(home: string): Promise<void> {
  for (const name of SETTINGS) {
    const original = join(homedir(), name);
    if (!existsSync(original)) continue;
    await mkdir(dirname(join(home, name)), { recursive: true });
    await symlink(original, join(home, name));
  }
}
