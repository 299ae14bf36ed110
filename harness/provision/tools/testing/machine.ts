import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import type { Context } from "../../../cluster/host/context.js";

const PROXY_VARIABLES = ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]);

export interface Machine {
  root: string;
  userHome: string;
  context: Context;
  notes: string[];
  abort(reason: Error): void;
  /** Puts a shell script on PATH and returns its path. */
  install(name: string, script: string): Promise<string>;
  builds(): Promise<string[]>;
}

/** For the length of one test: an empty PATH, an empty home and no proxy. */
export async function emptyMachine(): Promise<Machine> {
  const root = await mkdtemp(join(tmpdir(), "drainlab-tools-"));
  const [bin, userHome, home] = [join(root, "bin"), join(root, "user"), join(root, "drainlab")];
  await Promise.all([mkdir(bin), mkdir(userHome)]);
  vi.stubEnv("PATH", bin);
  vi.stubEnv("HOME", userHome);
  for (const name of [...PROXY_VARIABLES, "DRAINLAB_TOOLS_MIRROR"]) vi.stubEnv(name, undefined);
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await rm(root, { recursive: true, force: true });
  });

  const controller = new AbortController();
  const notes: string[] = [];
  return {
    root,
    userHome,
    notes,
    context: { home, signal: controller.signal, note: (message) => notes.push(message) },
    abort: (reason) => controller.abort(reason),
    async install(name, script) {
      await writeFile(join(bin, name), `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}\n`, { mode: 0o755 });
      return join(bin, name);
    },
    builds: async () => (existsSync(home) ? readdir(join(home, "builds")) : []),
  };
}
