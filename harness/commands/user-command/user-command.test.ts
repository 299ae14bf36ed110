import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { packageFile } from "../../basics/package-files.js";

// What `drainlab watch` does with its command, with no cluster to watch.
const HOST = `
  import { interruptibly } from ${JSON.stringify(packageFile("dist/harness/cli/script-context.js"))};
  import { userCommand } from ${JSON.stringify(packageFile("dist/harness/commands/user-command/user-command.js"))};
  await interruptibly(async (context) => {
    const command = userCommand(["sh", "-c", process.argv[1]], {}, context);
    void command.start().then((code) => console.log(code));
    await command.finish();
  });`;

const UNTIL_TOLD = "while [ ! -e go ] && [ -d $PWD ]; do sleep 0.05; done";
const until = (condition: () => unknown) => vi.waitUntil(condition, { timeout: 20_000 });

function host(script: string) {
  const folder = mkdtempSync(join(tmpdir(), "drainlab-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const options = { cwd: folder, env: { TMPDIR: folder }, reject: false, detached: true, stdin: "ignore" } as const;
  const child = execa(process.execPath, ["--input-type=module", "--eval", HOST, script], options);
  let progress = "";
  child.stderr.on("data", (chunk) => (progress += chunk));
  return {
    child,
    folder,
    says: (text: string) => until(() => progress.includes(text)),
    go: () => writeFileSync(join(folder, "go"), ""),
    output: () => readFileSync(/output in (\S+)/.exec(progress)[1], "utf8"),
  };
}

test("its output is shown whole and in order, and then leaves no file", async () => {
  const { child, folder } = host("echo one; echo two >/dev/stderr; echo three >&2; printf four; exit 7");
  const { stdout, stderr } = await child;
  expect(stderr.match(/\| .*/g)).toEqual(["| one", "| two", "| three", "| four"]);
  expect(stdout).toBe("7");
  expect(readdirSync(folder)).toEqual([]);
});

test.each(["SIGKILL", "SIGHUP"])(
  "it outlives a %s to drainlab's process group, and so does its output",
  async (signal) => {
    const { child, says, go, output } = host(`echo begun; ${UNTIL_TOLD}; echo more; echo done >&2`);
    await says("| begun");
    process.kill(-child.pid, signal);
    await child;
    go();
    await until(() => output().includes("done"));
    expect(output()).toBe("begun\nmore\ndone\n");
  },
);

test("an interruption stops all that it started, and says that it waits", async () => {
  const inner = `trap "echo rolling back; touch stopped; exit" TERM; echo begun; ${UNTIL_TOLD}`;
  const { child, folder, says } = host(`sh -c '${inner}'; echo next step`);
  await says("| begun");
  child.kill("SIGINT");
  const { stdout, stderr } = await child;
  expect(existsSync(join(folder, "stopped"))).toBe(true);
  expect(stderr).toMatch(/Sending SIGTERM to sh and all that it started[^]*\| rolling back/);
  expect(stderr).not.toMatch(/next step|left running/);
  expect(stdout).toBe("143");
});
