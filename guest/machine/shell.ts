import { mkdir } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { execa } from "execa";
import { quote } from "shell-quote";

export interface Outcome {
  exitCode?: number;
  stdout: string;
  stderr: string;
}

/** One user's way into a guest. Scripts run in bash, in that user's home, and stop at their first error. */
export interface Shell {
  answers(): Promise<boolean>;
  /** Shows the script's stderr as it comes. */
  attempt(script: string): Promise<Outcome>;
  /** Like `attempt`, but it returns stdout, and throws if the script fails. */
  run(script: string): Promise<string>;
  write(file: string, text: string): Promise<void>;
  /** Copies a file or folder of the host into a folder of the guest. */
  send(path: string, folder: string): Promise<void>;
  /** Copies what is in a folder of the guest into one of the host. */
  fetch(folder: string, into: string): Promise<void>;
}

export function shellOf({ user, port, key }: { user: string; port: number; key: string }): Shell {
  // The port leads to a guest that this process has just started, so there is no host key to know.
  const settings = ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "LogLevel=ERROR", "BatchMode=yes"];
  const ssh = (script: string): string[] => [
    ...["-F", "none", "-i", key, "-p", String(port), ...settings.flatMap((setting) => ["-o", setting])],
    `${user}@127.0.0.1`,
    `bash --norc -euo pipefail -c '${script.replaceAll("'", "'\\''")}'`,
  ];
  const attempt = (script: string): Promise<Outcome> =>
    execa("ssh", ssh(script), { stdin: "ignore", stderr: ["pipe", "inherit"], reject: false });
  return {
    attempt,
    answers: async () => !(await execa("ssh", ssh("true"), { stdin: "ignore", reject: false, timeout: 60_000 })).failed,
    async run(script) {
      const { exitCode, stdout, stderr } = await attempt(script);
      if (exitCode !== 0) throw new Error(`In the guest, this exited ${exitCode}: ${script}\n${stdout}\n${stderr}`);
      return stdout;
    },
    write: async (file, input) => void (await execa("ssh", ssh(`cat >${quote([file])}`), { input })),
    async send(path, folder) {
      const unpack = `mkdir -p ${quote([folder])} && tar --extract --touch --no-same-owner -C ${quote([folder])}`;
      const pack = execa("tar", ["--create", "-C", dirname(path), basename(path)], { buffer: false });
      await pack.pipe("ssh", ssh(unpack));
    },
    async fetch(folder, into) {
      await mkdir(into, { recursive: true });
      const pack = execa("ssh", ssh(`tar --create -C ${quote([folder])} .`), { stdin: "ignore", buffer: false });
      await pack.pipe("tar", ["--extract", "--touch", "--no-same-owner", "-C", into]);
    },
  };
}
