import { freemem } from "node:os";
import { execa } from "execa";
import { quote } from "shell-quote";
import { describe, expect, test } from "vitest";
import which from "which";
import { packageFile } from "../../basics/package-files.js";
import { DOCKER, hostFitsOwnEngine, machineWith, REACHED_OWN_ENGINE } from "../../testing/stand-ins.js";

const script = which.sync("script", { nothrow: true });
const node = (...args: string[]) => quote([process.execPath, ...args]);
const line = (...args: string[]) => node(packageFile("bin/drainlab.js"), ...args);
const moduleOf = (path: string) => JSON.stringify(packageFile("dist/harness", path));

/** Runs a line of shell at a terminal, and types `answer` at the question. */
async function atTerminal(command: string, answer: string) {
  const child = execa(script, ["-qec", command, "/dev/null"], { env: { SHELL: "/bin/sh" }, reject: false });
  let [shown, questions] = ["", 0];
  child.stdout.on("data", (chunk) => {
    shown += chunk;
    for (; questions < shown.split("[y/N]").length - 1; questions++) child.stdin.write(answer);
  });
  return { exitCode: (await child).exitCode, shown, questions };
}

describe.skipIf(!script || process.platform !== "linux")("the question", () => {
  const asks = `await (await import(${moduleOf("provision/engine/consent.js")})).askForOwnEngine(); console.log("agreed")`;
  const ask = node("--input-type=module", "-e", asks);

  test.each(["\n", "yes please\n", "\x04"])("takes %j for no", async (answer) => {
    machineWith();
    const { shown } = await atTerminal(ask, answer);
    expect(shown).toMatch(/throwaway machine[^]*own engine was not started/);
  });

  test("is asked at the job's terminal when the command's own streams are pipes, as under the API", async () => {
    machineWith();
    const { shown, questions } = await atTerminal(`echo | ${ask} 2>&1 | /bin/cat; true`, "y\n");
    expect([questions, shown]).toEqual([1, expect.stringMatching(/^agreed/m)]);
  });

  test("is not asked in a job whose streams are all redirected", async () => {
    machineWith();
    expect(await atTerminal(`exec ${ask} </dev/null >/dev/null 2>&1`, "n\n")).toMatchObject({
      questions: 0,
      exitCode: 0,
    });
  });
});

describe.skipIf(!script || !hostFitsOwnEngine || freemem() < 5 * 2 ** 30)("on a machine with only a client", () => {
  test.each([
    ["n\n", 4],
    ["\x03", 130],
  ])("a run that is answered %j installs and starts nothing", async (answer, code) => {
    const { out, changes } = machineWith({ docker: DOCKER.failing });
    const { exitCode, shown, questions } = await atTerminal(`exec ${line("run", "--out", out)}`, answer);
    expect([exitCode, questions, changes()]).toEqual([code, 1, []]);
    expect(shown).not.toMatch(REACHED_OWN_ENGINE);
  });

  test("--yes answers the question", async () => {
    machineWith({ docker: DOCKER.failing });
    expect(await atTerminal(line("cluster", "up", "--yes"), "n\n")).toMatchObject({
      questions: 0,
      shown: expect.stringMatching(REACHED_OWN_ENGINE),
    });
  });

  test("with no terminal, `npm start` goes on unasked, and without drain+poweroff", async () => {
    const { out, result } = machineWith({ docker: DOCKER.failing });
    const args = [packageFile("bin/drainlab.js"), "run", "--out", out];
    const { stderr } = await execa(process.execPath, args, { detached: true, reject: false });
    expect(stderr).toMatch(REACHED_OWN_ENGINE);
    expect(stderr).toContain("shutdown-matrix/graceful/drain+poweroff is left out");
    expect(result().trials).toHaveLength(33);
  });
});
