import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import getPort from "get-port";
import { describe, expect, onTestFinished, test } from "vitest";
import { drainlabHome } from "../../cluster/host/context.js";
import { runEngine } from "../../cluster/host/engine.js";
import { KUBERNETES_VERSION } from "../../cluster/versions.js";
import { drainlab, runFolder } from "../../testing/drainlab.js";
import { cannotStartOwnEngine, processes } from "../../testing/host.js";
import { provideNodeTree } from "../node-image/node-tree.js";
import { resolveTool } from "../tools/resolve.js";
import { startOwnEngine, stopOwnEngine } from "./own.js";

/** A confined and capped engine that drainlab knows nothing of, and the way to run a command on "its machine". */
async function startOtherEngine() {
  const context = { home: drainlabHome(), signal: new AbortController().signal, note: console.log };
  const home = join(context.home, "test-engine");
  await stopOwnEngine(home);
  rmSync(home, { recursive: true, force: true });
  mkdirSync(home, { recursive: true });
  onTestFinished(async () => {
    await stopOwnEngine(home);
    rmSync(home, { recursive: true });
  }, 120_000);

  // Its machine has no network, so whatever drainlab would download has to be in the cache.
  for (const tool of ["kind", "kubectl"] as const) await resolveTool(tool, context);
  symlinkSync(join(context.home, "builds"), join(home, "builds"));
  const engine = await startOwnEngine(await getPort(), { ...context, home });
  await provideNodeTree(KUBERNETES_VERSION, context);

  const { pid } = processes().find(
    ({ command }) => command[0] === "dockerd" && command.some((word) => word.startsWith(home)),
  );
  const env = { DOCKER_HOST: engine.env.DOCKER_HOST, PATH: `${dirname(engine.client)}${delimiter}${process.env.PATH}` };
  return { engine, asItsUser: { env, through: ["nsenter", "--net", "--target", `${pid}`] } };
}

describe.skipIf(await cannotStartOwnEngine())("an engine that drainlab did not start", () => {
  test("gets a cluster for the run, and is left running without it", async () => {
    const { engine, asItsUser } = await startOtherEngine();
    await runEngine(engine, ["volume", "create", "the-users-own"]);
    expect((await drainlab(["doctor"], asItsUser)).stdout).toMatch(/ok +engine +docker \d/);

    const run = runFolder();
    onTestFinished(run.remove);
    const ended = await drainlab(["run", "quick", "--node-image", "packages", "--out", run.out], asItsUser);

    expect(ended.exitCode, `${ended.stdout}\n${ended.stderr}`).toBe(0);
    expect(ended.stderr).toContain("throwaway machine");
    expect(run.result().cluster).toMatchObject({ engine: "docker", nodeImage: "packages" });
    expect(run.result().trials.map(({ verdict }) => verdict)).toEqual(["fail", "fail", "pass"]);
    expect(await runEngine(engine, ["ps", "--all", "--quiet"])).toBe("");
    expect(await runEngine(engine, ["volume", "list", "--quiet"])).toBe("the-users-own");
  });
});
