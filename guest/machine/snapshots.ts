import { readFile } from "node:fs/promises";
import { cpus } from "node:os";
import { packageFile } from "../../harness/basics/package-files.js";
import { contentsOf } from "../../harness/provision/node-image/node-image.js";
import { provideBareDisk } from "../build/bare-disk.js";
import { build, guestFolder } from "../build/cache.js";
import { provideEmulator } from "../build/emulator.js";
import { KUBERNETES } from "../build/programs.js";
import { provideStockDisk } from "../build/stock-disk.js";
import { startGuest, type Guest, type GuestSpec } from "./guest.js";
import { dependencies, installDrainlab } from "./install.js";

export const DOCKER_USER = "docker-user";
export const PODMAN_USER = "podman-user";

/** A virtual machine of this size reports a little less, as Docker Desktop's does on a laptop with 8 GiB. */
const STOCK_MEMORY_GIB = 4;

/** Returns `from` as `prepare` leaves it, saved with its memory. */
async function provideSnapshot(
  kind: string,
  from: GuestSpec,
  inputs: unknown,
  prepare: (guest: Guest) => Promise<unknown>,
): Promise<GuestSpec> {
  // The guest has measured its clock against this processor.
  const machine = [from, await provideEmulator(), cpus()[0]?.model];
  const snapshot = await build(kind, [machine, inputs], async (folder) => {
    const guest = await startGuest(from, folder, guestFolder(kind, "serial.log"));
    try {
      await prepare(guest);
      await guest.save();
    } finally {
      await guest.stop();
    }
  });
  return { ...from, snapshot };
}

/** The stock guest, booted, with drainlab's dependencies installed. No engine has an image yet. */
export async function bootedGuest(): Promise<GuestSpec> {
  const spec = { disk: await provideStockDisk(), memoryGib: STOCK_MEMORY_GIB };
  return provideSnapshot("booted", spec, await dependencies(), (guest) => installDrainlab(guest.as(DOCKER_USER)));
}

/** A snapshot of a cluster is made again when any of this changes. */
async function codeThatMakesClusters(images: string): Promise<unknown> {
  const folders = ["harness/provision", `images/${images}`, "images/engine"];
  const files = (await Promise.all(folders.map((folder) => contentsOf(packageFile(folder))))).flat();
  return [
    files.filter(([name]) => !name?.endsWith(".test.ts")),
    await readFile(packageFile("images/kind.yaml"), "utf8"),
  ];
}

/** The stock guest after `cluster up` on Docker. */
export async function guestWithCluster(): Promise<GuestSpec> {
  return provideSnapshot("cluster", await bootedGuest(), await codeThatMakesClusters("kindest"), async (guest) => {
    await installDrainlab(guest.as(DOCKER_USER));
    await guest.as(DOCKER_USER).run(`npx drainlab cluster up --kubernetes ${KUBERNETES}`);
  });
}

/** Debian 12 with cgroup v1 and no engine, booted, with drainlab's dependencies installed. */
export async function bareGuest(): Promise<GuestSpec> {
  const kernelArguments = ["systemd.unified_cgroup_hierarchy=0"];
  const spec = { disk: await provideBareDisk(), memoryGib: 8, kernelArguments, slowdown: 3 };
  return provideSnapshot("bare", spec, await dependencies(), (guest) => installDrainlab(guest.as("root")));
}

/** The bare guest after `cluster up` in drainlab's own engine. Its state from before that is in the file `before`. */
export async function guestWithOwnEngine(): Promise<GuestSpec> {
  return provideSnapshot("own-engine", await bareGuest(), await codeThatMakesClusters("packages"), async (guest) => {
    await installDrainlab(guest.as("root"));
    await guest.as("root").run("print-state >before; dmesg --clear; npx drainlab cluster up");
  });
}
