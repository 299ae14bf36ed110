import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { NEVER } from "../../harness/basics/wait.js";
import { bootstrapDebian, DEBIAN_SUITE } from "../../harness/provision/host/debian.js";
import { build, guestFile, run } from "./cache.js";

export interface Emulator {
  /** The words that begin a command of `qemu-system-x86_64`, whose clock runs `$SLOWDOWN` times slower. */
  system: string[];
  /** The words that begin a command of `qemu-img`. */
  image: string[];
}

/** Debian 13's QEMU, which boots twice as fast as Debian 12's. It brings its own libraries, so any host can run it. */
export async function provideEmulator(): Promise<Emulator> {
  const packages = ["base-files", "qemu-system-x86", "qemu-utils"];
  const source = guestFile("slow-clock.c");
  const inputs = [DEBIAN_SUITE, packages, await readFile(source, "utf8")];
  const folder = await build("emulator", inputs, async (into) => {
    await bootstrapDebian(join(into, "tree"), "extract", packages, NEVER);
    await run("gcc", "-O2", "-shared", "-fPIC", "-o", join(into, "clock.so"), source);
  });
  const usr = (path: string): string => join(folder, "tree/usr", path);
  const loader = [usr("lib/x86_64-linux-gnu/ld-linux-x86-64.so.2"), "--library-path", usr("lib/x86_64-linux-gnu")];
  const firmware = ["share/qemu", "share/seabios"].flatMap((path) => ["-L", usr(path)]);
  return {
    system: [...loader, "--preload", join(folder, "clock.so"), usr("bin/qemu-system-x86_64"), ...firmware],
    image: [...loader, usr("bin/qemu-img")],
  };
}
