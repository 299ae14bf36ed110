import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync, copyFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { packageFile } from "../harness/basics/package-files.js";

/** A checkout with drainlab's own `prepare`, whose build only counts itself. */
function checkout() {
  const root = mkdtempSync(join(tmpdir(), "drainlab-checkout-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const cwd = join(root, "checkout");
  mkdirSync(join(cwd, "scripts"), { recursive: true });
  copyFileSync(packageFile("scripts/is-built-for-npx.js"), join(cwd, "scripts/is-built-for-npx.js"));
  const { prepare } = JSON.parse(readFileSync(packageFile("package.json"), "utf8")).scripts;
  const scripts = { prepare, build: "mkdir -p dist && printf x >> dist/probe.cjs" };
  const own = { name: "drainlab", version: "1.0.0", type: "module", bin: { drainlab: "bin.js" }, scripts };
  writeFileSync(join(cwd, "package.json"), JSON.stringify(own));
  writeFileSync(join(cwd, "bin.js"), "#!/usr/bin/env node\n", { mode: 0o755 });
  const env = { npm_config_cache: join(root, "cache"), npm_config_offline: "true", npm_config_audit: "false" };
  const built = join(cwd, "dist/probe.cjs");
  /** Returns the number of builds so far. */
  return async (program: string, ...args: string[]) => {
    await execa(program, args, { cwd, env });
    return existsSync(built) ? readFileSync(built, "utf8").length : 0;
  };
}

test("npx uses the build of a checkout, and installing or packing it always builds", async () => {
  const buildsAfter = checkout();
  expect(await buildsAfter("npm", "install")).toBe(1);
  expect(await buildsAfter("npx", "drainlab")).toBe(1);
  expect(await buildsAfter("npm", "ci")).toBe(2);
  expect(await buildsAfter("npm", "pack")).toBe(3);
});

test("npx builds a checkout that has no build", async () => {
  expect(await checkout()("npx", "drainlab")).toBe(1);
});

test("an install from a git URL gets a build", async () => {
  const buildsAfter = checkout();
  const commit = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a";
  const install = 'mkdir ../user && cd ../user && echo {} > package.json && npm install "git+file://$OLDPWD"';
  const copyBack = "cp -r node_modules/drainlab/dist ../checkout/";
  expect(await buildsAfter("sh", "-c", [commit, install, copyBack].join(" && "))).toBeGreaterThan(0);
});
