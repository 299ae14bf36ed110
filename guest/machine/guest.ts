import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import getPort from "get-port";
import { waitFor } from "../../harness/basics/wait.js";
import { run } from "../build/cache.js";
import type { Disk } from "../build/disk.js";
import { provideEmulator } from "../build/emulator.js";
import { shellOf, type Shell } from "./shell.js";

const BOOT_TIMEOUT_MS = 15 * 60_000;
/** An emulated core is about this much slower than a real one, so with this clock the guest finds its speed normal. */
const USUAL_SLOWDOWN = 8;

export interface GuestSpec {
  disk: Disk;
  memoryGib: number;
  kernelArguments?: string[];
  /** How much slower its clock runs. A guest that mostly waits can do with less than the usual. */
  slowdown?: number;
  /** The folder of a saved guest to continue from. Left out, the guest boots. */
  snapshot?: string;
}

export interface Guest {
  as(user: string): Shell;
  /** What the kernel has written to the serial console since this guest was started. */
  serialLog(): Promise<string>;
  /** Ends the guest. Its folder is then a snapshot, which must not be moved. */
  save(): Promise<void>;
  stop(): Promise<void>;
}

const overlayIn = (folder: string): string => join(folder, "overlay.qcow2");
const memoryIn = (folder: string): string => join(folder, "memory");
// In QEMU's options, two commas stand for one.
const escaped = (path: string): string => path.replaceAll(",", ",,");

/** Starts QEMU as an ordinary process. The guest can reach nothing, and only its SSH port is open, on loopback. */
export async function startGuest(spec: GuestSpec, folder: string, serialFile: string): Promise<Guest> {
  const { disk, snapshot } = spec;
  const emulator = await provideEmulator();
  await mkdir(folder, { recursive: true });
  const backing = snapshot ? ["-b", overlayIn(snapshot), "-F", "qcow2"] : ["-b", disk.file, "-F", "raw"];
  await run("env", ...emulator.image, "create", "-q", "-f", "qcow2", ...backing, overlayIn(folder));

  const port = await getPort({ host: "127.0.0.1" });
  // Without random addresses, QEMU can reuse the code that it has translated for a program.
  const kernelArguments = ["root=/dev/vda rw console=ttyS0 loglevel=5 mitigations=off norandmaps"];
  const options = [
    ...["-machine", "q35", "-accel", "tcg,thread=multi,tb-size=1024", "-cpu", "Nehalem", "-rtc", "clock=vm"],
    ...["-smp", "2", "-m", `${spec.memoryGib}G`, "-device", "virtio-rng-pci", "-display", "none", "-vga", "none"],
    ...["-kernel", disk.kernel, "-initrd", disk.initrd],
    ...["-append", [...kernelArguments, ...(spec.kernelArguments ?? [])].join(" ")],
    ...["-drive", `file=${escaped(overlayIn(folder))},if=virtio,cache=unsafe`],
    ...["-netdev", `user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:${port}-:22`],
    ...["-device", "virtio-net-pci,netdev=net,romfile="],
    ...["-serial", `file:${serialFile}`, "-monitor", "stdio", "-no-reboot"],
    ...(snapshot ? ["-incoming", `file:${memoryIn(snapshot)}`] : []),
  ];
  // The emulator ends with this process, even if that is killed.
  const env = { SLOWDOWN: String(spec.slowdown ?? USUAL_SLOWDOWN) };
  const qemu = execa("setpriv", ["--pdeathsig", "KILL", ...emulator.system, ...options], { env, reject: false });
  const stop = async (): Promise<void> => {
    qemu.kill("SIGKILL");
    await qemu;
  };
  const guest: Guest = {
    as: (user) => shellOf({ user, port, key: disk.key }),
    serialLog: () => readFile(serialFile, "utf8"),
    stop,
    async save() {
      const commands = [
        "migrate_set_parameter max-bandwidth 100G",
        `migrate "file:${memoryIn(folder)}"`,
        "info migrate",
      ];
      qemu.stdin.write(`${[...commands, "quit"].join("\n")}\n`);
      const { stdout, stderr } = await qemu;
      if (!/status:\s+completed/i.test(stdout)) throw new Error(`The guest was not saved: ${stdout}\n${stderr}`);
    },
  };

  const hasEnded = (): boolean => qemu.exitCode !== null || qemu.signalCode !== null;
  const isUp = async (): Promise<boolean> => hasEnded() || (await guest.as("root").answers());
  if ((await waitFor(isUp, { timeoutMs: BOOT_TIMEOUT_MS, intervalMs: 2000 })) && !hasEnded()) return guest;
  await stop();
  throw new Error(`The guest did not come up. Its console is in ${serialFile}.\n${(await qemu).stderr}`);
}
