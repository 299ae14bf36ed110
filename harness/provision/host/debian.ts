import { existsSync } from "node:fs";
import which from "which";
import { EnvironmentError } from "../../basics/errors.js";
import { runCommand } from "../../cluster/host/command.js";
import type { Context } from "../../cluster/host/context.js";

export const DEBIAN_SUITE = "trixie";

/** Arguments of `unshare`. Mounts made under them never reach the host, and killing it ends every process within. */
export const OWN_PID_AND_MOUNT_NAMESPACES = ["--pid", "--mount", "--mount-proc", "--fork", "--kill-child"];

/** Root's PATH can lack the sbin folders, as it does under cron. */
export function systemPath(): string {
  return `${process.env.PATH}:/usr/sbin:/sbin`;
}

/** Host packages, each keyed by a program or file that shows it to be installed. */
export type HostPackages = Record<string, string>;

export const BOOTSTRAP_PACKAGES: HostPackages = {
  mmdebstrap: "mmdebstrap",
  "/usr/share/keyrings/debian-archive-keyring.gpg": "debian-archive-keyring",
};

export function missingHostPackages(packages: HostPackages): string[] {
  const isPresent = (sign: string): boolean =>
    sign.startsWith("/") ? existsSync(sign) : which.sync(sign, { nothrow: true, path: systemPath() }) !== null;
  return Object.entries(packages).flatMap(([sign, name]) => (isPresent(sign) ? [] : name));
}

export async function installHostPackages(packages: HostPackages, context: Context): Promise<void> {
  const missing = missingHostPackages(packages);
  if (missing.length === 0) return;
  context.note(`Installing on this machine, with apt: ${missing.join(", ")}`);
  const env = { DEBIAN_FRONTEND: "noninteractive", PATH: systemPath() };
  await runCommand("apt-get", ["update", "-qq"], { env, signal: context.signal });
  // This gets no signal, since stopping dpkg halfway would leave the host's packages broken.
  const install = ["install", "-qq", "--yes", "--no-install-recommends", "-o", "DPkg::Lock::Timeout=120"];
  await runCommand("apt-get", [...install, ...missing], { env });
  context.signal.throwIfAborted();
}

/** Makes a Debian tree in `folder`: installed (`minbase`) or only unpacked (`extract`). */
export async function bootstrapDebian(
  folder: string,
  variant: "minbase" | "extract",
  packages: readonly string[],
  signal: AbortSignal,
  suite = DEBIAN_SUITE,
): Promise<void> {
  const missing = missingHostPackages(BOOTSTRAP_PACKAGES).join(" ");
  if (missing) throw new EnvironmentError(`Building from packages needs ${missing}. Run: apt-get install ${missing}`);
  const mmdebstrap = ["mmdebstrap", `--variant=${variant}`, `--include=${packages.join(",")}`, suite, folder];
  // mmdebstrap mounts the host's /dev in the tree, where removing a cut-off build could otherwise reach it.
  await runCommand("unshare", [...OWN_PID_AND_MOUNT_NAMESPACES, ...mmdebstrap], {
    env: { PATH: systemPath() },
    signal,
    killSignal: "SIGKILL",
    timeoutMs: 30 * 60_000,
  });
}
