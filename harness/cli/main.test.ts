import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { drainlab, runFolder } from "../testing/drainlab.js";
import { DOCKER } from "../testing/stand-ins.js";

// With an empty PATH there is no engine and nothing to build one with, so none of these can start a cluster.
function bareMachine() {
  const run = runFolder();
  onTestFinished(run.remove);
  const home = join(run.folder, "home");
  return { ...run, home, call: (...args) => drainlab(args, { env: { PATH: run.folder, DRAINLAB_HOME: home } }) };
}

test.each([
  [["--variant", "gracefull"], /did you mean "graceful"/i],
  [["--rate", "100000"], /--rate.*200/],
  [["--rate", "fast"], /--rate.*expected a number/],
  [["--parallel", "0"], /--parallel.*1 or more/],
  [["--serial", "--parallel", "2"], /cannot be used with/],
  [["--varient", "graceful"], /Did you mean --variant/],
  [["quik"], /did you mean "quick"/i],
])("run %j is refused before anything starts", async (args, message) => {
  const { call, out, home } = bareMachine();
  const { exitCode, stderr } = await call("run", ...args, "--out", out);
  expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringMatching(message) });
  expect([existsSync(out), existsSync(home)]).toEqual([false, false]);
});

test("a broken scenario has every problem listed with its line, and no stack trace", async () => {
  const { call, file } = bareMachine();
  writeFileSync(file, "formatVersion: 1\nname: a\nrepaet: 2\nvariants:\n  - name: b\n    set: { grace: thirty }\n");
  const { exitCode, stderr } = await call("run", file);
  expect(exitCode).toBe(2);
  expect(stderr.split("\n")).toEqual([
    expect.stringMatching(/scenario\.yaml:3 .*"repeat"/),
    expect.stringMatching(/scenario\.yaml:6 .*"thirty"/),
  ]);
});

test("run --dry-run says what would be run, and starts nothing", async () => {
  const { call, out, home } = bareMachine();
  const args = ["quick", "claims/long-hook-no-sigterm", "--dry-run", "--out", out];
  const { exitCode, stdout } = await call("run", ...args);
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(
    /^Trials: quick\/exit-at-once\/rollout, .*\nClaims: .*long-hook-no-sigterm\n1 round would take about 1 minute.*\nThis was a dry run/,
  );
  expect([existsSync(out), existsSync(home)]).toEqual([false, false]);
});

test("an empty kubeconfig has no contexts", async () => {
  const { file, folder } = bareMachine();
  writeFileSync(file, "");
  const { exitCode, stderr } = await drainlab(["explain", "--context", "prod"], {
    env: { KUBECONFIG: file, DRAINLAB_HOME: folder },
  });
  expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringContaining('there is no context "prod"') });
});

test("a stored run is never written over", async () => {
  const { call, out } = bareMachine();
  mkdirSync(join(out, "record"), { recursive: true });
  expect(await call("run", "--out", out)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("already holds a run"),
  });
});

test("with no engine, a run exits 4, says how to get one, and passes nothing", async () => {
  const { call, out, result } = bareMachine();
  const { exitCode, stdout, stderr } = await call("run", "quick", "--json", "--out", out);
  expect(exitCode).toBe(4);
  expect(stderr).toMatch(/needs a running Docker or Podman[^]*docker is not installed[^]*install/);
  expect(JSON.parse(stdout)).toEqual(result());
  expect(result()).toMatchObject({ complete: false, exitCode: 4, cluster: null });
  expect(result().trials.map(({ verdict }) => verdict)).toEqual(Array(3).fill("inconclusive"));
});

test("doctor says what is lacking, and changes nothing", async () => {
  const { call, home } = bareMachine();
  const { exitCode, stdout } = await call("doctor");
  expect(exitCode).toBe(4);
  expect(stdout).toMatch(/lacking +engine[^]*kind[^]*kubectl[^]*memory[^]*disk/);
  expect(existsSync(home)).toBe(false);
});

test("an engine with too little memory is refused before anything is fetched", async () => {
  const { call, folder, out, home } = bareMachine();
  const docker = `#!/bin/sh\n${DOCKER.running}\n`;
  writeFileSync(join(folder, "docker"), docker, { mode: 0o755 });
  const { exitCode, stderr } = await call("run", "--out", out);
  expect({ exitCode, stderr }).toEqual({ exitCode: 4, stderr: expect.stringContaining("Not enough memory: 1.0 GiB") });
  expect(existsSync(join(home, "builds"))).toBe(false);
});

test("cluster exec never falls back to the user's own cluster", async () => {
  const { exitCode, stderr } = await bareMachine().call("cluster", "exec", "--", "kubectl", "get", "nodes");
  expect({ exitCode, stderr }).toEqual({ exitCode: 4, stderr: expect.stringContaining("drainlab cluster up") });
});

test("the help of every command has an example of it", async () => {
  async function check(words: string[]): Promise<number> {
    const { stdout } = await drainlab([...words, "--help"]);
    expect(stdout.split(/^Examples?:$/m)[1], words.join(" ")).toContain(["drainlab", ...words].join(" "));
    const names =
      stdout
        .split("Commands:")[1]
        ?.split("\n\n")[0]
        .match(/(?<=^ {2})(?!help)\w+/gm) ?? [];
    let count = 1;
    for (const name of names) count += await check([...words, name]);
    return count;
  }
  expect(await check([])).toBe(18);
});
