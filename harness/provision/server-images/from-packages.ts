/** Makes a server's image with no engine, as its Dockerfile would. */
import { existsSync } from "node:fs";
import { cp, mkdir, rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import { packageFile } from "../../basics/package-files.js";
import { runCommand } from "../../cluster/host/command.js";
import { bootstrapDebian, systemPath } from "../host/debian.js";
import { installFromCondaForge } from "../host/requirements.js";
import { archiveFolder } from "../node-image/image-archive.js";
import type { ServerImage } from "./table.js";

/** What hooks use. */
const IN_EVERY_IMAGE = ["base-files", "dash", "coreutils"];
const TIMEOUT_MS = 15 * 60_000;

interface Build {
  /** A copy of the sources. */
  source: string;
  /** The root of the image. */
  root: string;
  signal: AbortSignal;
}

function installModules({ source, signal }: Build): Promise<string> {
  const install = ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock", "--prefix", source];
  return runCommand("npm", install, { cwd: source, signal, timeoutMs: TIMEOUT_MS });
}

const STEPS: Record<ServerImage["source"], (build: Build) => Promise<void>> = {
  // These are the two things that the packages' install scripts would do, and that the servers need.
  async debian({ root, signal }) {
    if (existsSync(join(root, "usr/bin/python3"))) {
      const compile = [root, "/usr/bin/python3", "-m", "compileall", "-q", "/usr/lib"];
      await runCommand("chroot", compile, { env: { PATH: systemPath() }, signal, timeoutMs: TIMEOUT_MS });
    }
    if (existsSync(join(root, "usr/lib/jvm")))
      await symlink("../lib/jvm/java-21-openjdk-amd64/bin/java", join(root, "usr/bin/java"));
  },

  async go({ source, root, signal }) {
    await installFromCondaForge(join(source, "conda"), ["go-nocgo=1.26"], signal);
    const env = { HOME: source, CGO_ENABLED: "0", GOTOOLCHAIN: "local", GOTELEMETRY: "off" };
    for (const name of ["plain", "fixed"]) {
      const build = ["build", "-o", join(root, "app", name), "routes.go", `${name}.go`];
      await runCommand(join(source, "conda/bin/go"), build, { cwd: source, env, signal, timeoutMs: TIMEOUT_MS });
    }
  },

  async express(build) {
    await installModules(build);
    await cp(build.source, join(build.root, "app"), { recursive: true, verbatimSymlinks: true });
  },

  async next(build) {
    const { source, root, signal } = build;
    await installModules(build);
    const options = { cwd: source, env: { NEXT_TELEMETRY_DISABLED: "1" }, signal, timeoutMs: TIMEOUT_MS };
    await runCommand(process.execPath, ["node_modules/next/dist/bin/next", "build"], options);
    await cp(join(source, ".next/standalone"), join(root, "app"), { recursive: true, verbatimSymlinks: true });
  },
};

/** `work` is a new folder, which is removed afterwards. */
export async function archiveServerImage(
  image: ServerImage,
  { name, work, archive }: Record<"name" | "work" | "archive", string>,
  signal: AbortSignal,
): Promise<void> {
  const [source, root] = [join(work, "source"), join(work, "root")];
  await mkdir(work);
  await cp(packageFile("apps/servers", image.source), source, { recursive: true });
  await bootstrapDebian(root, "extract", [...IN_EVERY_IMAGE, ...image.debian], signal);
  await STEPS[image.source]({ source, root, signal });
  for (const unused of ["usr/share/doc", "usr/share/locale", "usr/share/man", "var/cache/apt", "var/lib/apt"])
    await rm(join(root, unused), { recursive: true, force: true });
  await archiveFolder(root, { name }, archive, signal);
  await rm(work, { recursive: true });
}
