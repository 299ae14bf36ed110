import { readFile, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { quote } from "shell-quote";
import { packageFile } from "../../harness/basics/package-files.js";
import { withScratchFolder } from "../../harness/cluster/host/cache.js";
import { runCommand } from "../../harness/cluster/host/command.js";
import { build, run } from "../build/cache.js";
import type { Shell } from "./shell.js";

/** Where `installDrainlab` leaves the tarball, in the user's home. */
export const TARBALL = "drainlab.tgz";

/** What holds drainlab's dependencies is made again when these change. */
export async function dependencies(): Promise<unknown> {
  return (JSON.parse(await readFile(packageFile("package.json"), "utf8")) as { dependencies: unknown }).dependencies;
}

async function pack(folder: string): Promise<string> {
  // npm would build again before it packs, and `npm run test:guest` has just done that.
  const args = ["pack", "--silent", "--script-shell", "true", "--pack-destination", folder];
  await rename(join(folder, (await runCommand("npm", args, { cwd: packageFile() })).trim()), join(folder, TARBALL));
  return join(folder, TARBALL);
}

/** Returns a cache from which npm can install the tarball's dependencies offline. */
async function provideNpmCache(tarball: string, registry: string): Promise<string> {
  const built = await build("npm-cache", [await dependencies(), registry], async (folder) => {
    await writeFile(join(folder, "package.json"), "{}");
    await run("npm", "install", "--prefix", folder, "--cache", join(folder, ".npm"), "--no-audit", tarball);
    await rm(join(folder, "node_modules"), { recursive: true });
  });
  return join(built, ".npm");
}

/** Installs the tarball as docs/install.md says, but offline. */
async function installWithNpm(shell: Shell, tarball: string): Promise<void> {
  // npm finds what it has cached by its URL, so the guest must name the same registry.
  const registry = await run("npm", "config", "get", "registry");
  await shell.send(await provideNpmCache(tarball, registry), ".");
  const settings = [`registry=${registry}`, "offline=true", "audit=false", "fund=false", "update-notifier=false"];
  await shell.run(`
    printf '%s\\n' ${quote(settings)} >.npmrc
    echo {} >package.json
    npm install --save-dev ./${TARBALL}`);
}

/** A snapshot has the dependencies already, and npm would take minutes to find that out. */
async function replaceOwnFiles(shell: Shell): Promise<void> {
  await shell.run(`
    find node_modules/drainlab -mindepth 1 -maxdepth 1 ! -name node_modules -exec rm -r {} +
    tar --extract --file ${TARBALL} --strip-components 1 --directory node_modules/drainlab
    chmod +x node_modules/.bin/drainlab`);
}

/** Installs the packed checkout in the user's home. There `npx drainlab` then runs it. */
export async function installDrainlab(shell: Shell): Promise<void> {
  await withScratchFolder(join(tmpdir(), "drainlab-pack-"), async (folder) => {
    const tarball = await pack(folder);
    await shell.send(tarball, ".");
    const { exitCode } = await shell.attempt("test -d node_modules/drainlab");
    await (exitCode === 0 ? replaceOwnFiles(shell) : installWithNpm(shell, tarball));
  });
}
