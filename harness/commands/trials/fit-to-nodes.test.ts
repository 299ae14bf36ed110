import { copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { RUNS } from "../../../nightly/parts.js";
import { run } from "../../api/index.js";
import { packageFile } from "../../basics/package-files.js";
import { writeState } from "../../cluster/state.js";
import { drainsThenPowersOff, STEPS } from "../../model/disruptions.js";
import { planVerify } from "../../plan/own-service/verify.js";
import { planRun } from "../../plan/plan.js";
import { provideCluster } from "../../provision/lifecycle.js";
import { shippedFile, shippedNames } from "../../scenario/shipped.js";
import { HEAD, planFiles, problemsOf } from "../../scenario/testing/scenario-folder.js";
import { serveApi } from "../../testing/api-server.js";
import { serverFile } from "../../testing/servers/image.js";
import { DOCKER, hostFitsOwnEngine, machineWith } from "../../testing/stand-ins.js";
import { planTune } from "../../tune/plan.js";
import { fitToNodes } from "./fit-to-nodes.js";

const CHAIN = /\bdrain *\+([\w -]+\+)* *poweroff/;
const OF_MATRIX = "shutdown-matrix/graceful/drain+poweroff";
const PACKAGES = { nodeImage: "packages" } as const;

const chainsIn = ({ trials }) => trials.filter(({ disruption }) => CHAIN.test(disruption)).map(({ id }) => id);

// What a patch changes has no bearing on the disruptions.
const patcher = (object) => Promise.resolve(object);

async function fit(sources: string[], flags, context = undefined) {
  const plan = await planRun(sources, { disruptions: flags.disruption, variants: flags.variant, patcher });
  return fitToNodes(plan, flags, context);
}

test("any chain with a drain and then a poweroff counts", () => {
  fc.assert(
    fc.property(fc.shuffledSubarray([...STEPS], { minLength: 1 }), (steps) => {
      expect(drainsThenPowersOff(steps.join("+"))).toBe(CHAIN.test(steps.join("+")));
    }),
    { seed: 1, numRuns: 500 },
  );
});

describe("on nodes made from packages", () => {
  test("no shipped scenario or claim runs it, and each trial that is left out is named", async () => {
    const sources = [...(await shippedNames()), "claims"];
    const { plan } = await fit(sources, PACKAGES);
    const whole = await planRun(sources, { patcher });
    expect(chainsIn(plan)).toEqual([]);
    expect(plan.leftOut.map(({ id }) => id)).toEqual([OF_MATRIX, "poweroff-keeps-endpoints/fixed/drain+poweroff"]);
    expect([plan.trials.length, plan.claims]).toEqual([whole.trials.length - 2, whole.claims]);
  });

  test.each(Object.entries(RUNS))("the night's %s does not run it", async (_, { scenario, ...flags }) => {
    expect(chainsIn((await fit([scenario].flat(), { ...flags, ...PACKAGES })).plan)).toEqual([]);
  });

  test("no cluster test, benchmark or workflow names it", () => {
    const files = ["harness", "bench", "nightly", ".github", ".ci", "templates"]
      .flatMap((folder) => readdirSync(packageFile(folder), { recursive: true, withFileTypes: true }))
      .filter((entry) => entry.isFile() && !/(?<!\.cluster)\.test\.ts$/.test(entry.name))
      .map(({ parentPath, name }) => join(parentPath, name))
      .filter((file) => !file.startsWith(packageFile("harness")) || /\.cluster\.test\.ts$|\/testing\//.test(file));
    const names = new RegExp(
      `(--disruption|\\bdisruption:)[\\s"'\`,=[]+([\\w+-]+["'],\\s*["'])*([\\w-]+\\+)*${CHAIN.source}`,
    );
    expect('run("a", { disruption: ["delete", "drain+poweroff"] })').toMatch(names);
    expect('["--disruption",\n "rollout+drain+poweroff"]').toMatch(names);
    expect(files.length).toBeGreaterThan(40);
    expect([...files, packageFile("package.json")].filter((file) => names.test(readFileSync(file, "utf8")))).toEqual(
      [],
    );
  });

  test("--disruption runs it", async () => {
    const { plan } = await fit([], { variant: ["graceful"], disruption: ["drain + poweroff"], ...PACKAGES });
    expect([chainsIn(plan), plan.leftOut]).toEqual([[OF_MATRIX], undefined]);
  });

  test.each([
    ["disruptions: [rollout, drain+poweroff]\nvariants: [{ name: a }]", 3, "drain+poweroff"],
    ["variants:\n  - name: a\n    disruptions: [drain + poweroff]\n    expect: any", 5, "drain+poweroff"],
    ["disruptions: [rollout+drain+delete+poweroff]\nvariants: [{ name: a }]", 3, "rollout+drain+delete+poweroff"],
    ["disruptions: [drain+poweroff]\nvariants: [{ name: a, axes: { grace: [5s, 9s] } }]", 3, "drain+poweroff"],
  ])("a user's scenario with %j is exit 4", async (text, line, chain) => {
    const plan = await planFiles({ "s.yaml": HEAD + text }, ["s.yaml"]);
    await expect(fitToNodes(plan, PACKAGES, undefined)).rejects.toMatchObject({
      exitCode: 4,
      message: expect.stringContaining(`s.yaml:${line}  ${chain} runs here only with --disruption ${chain}\nNothing`),
    });
  });

  test("so is a copy of a shipped one, and a run that would have nothing left", async () => {
    const { folder } = machineWith();
    copyFileSync(shippedFile(), join(folder, "shutdown-matrix.yaml"));
    await expect(fit([folder], PACKAGES)).rejects.toMatchObject({ exitCode: 4 });
    await expect(fit(["poweroff-keeps-endpoints"], { variant: ["fixed"], ...PACKAGES })).rejects.toThrow(
      "--disruption",
    );
  });

  test("verify has it only by name, and tune never", async () => {
    const manifests = [serverFile("haproxy.yaml")];
    expect(chainsIn(await planVerify({ manifests }))).toEqual([]);
    expect(await problemsOf(planTune({ manifests, disruptions: ["drain+poweroff"] }))).toContainEqual(
      expect.stringContaining("tune takes one of"),
    );
  });

  test("the API throws for a scenario that lists it, before anything starts", async () => {
    const { out, home } = machineWith({ docker: DOCKER.running });
    const scenario = { name: "mine", disruptions: ["drain+poweroff"], variants: [{ name: "a" }] };
    await expect(run(scenario, { out, flags: ["--node-image", "packages"] })).rejects.toMatchObject({
      exitCode: 4,
      message: expect.stringContaining("only with --disruption drain+poweroff"),
    });
    expect([existsSync(out), existsSync(home)]).toEqual([false, false]);
  });

  test("the record lacks the trial, and the terminal and every report say so", async () => {
    const { call, out, result } = machineWith({ docker: DOCKER.running });
    const { stderr } = await call("run", "--variant", "graceful", "--node-image", "packages", "--out", out);
    const said = /left out: with drainlab.*own engine.*--variant graceful/;
    expect(stderr).toMatch(said);
    expect(result().trials.map(({ disruption }) => disruption)).toEqual(["rollout", "drain", "poweroff"]);
    expect(result().leftOut).toMatchObject([{ id: OF_MATRIX }]);
    for (const file of ["report.md", "report.html"]) expect(readFileSync(join(out, file), "utf8")).toMatch(said);
    expect(readFileSync(join(out, "junit.xml"), "utf8")).toMatch(
      /name="graceful\/drain\+poweroff" time="0">\s*<skipped/,
    );
    expect((await call("report", out)).stdout.replace(/\s+/g, " ")).toContain(
      `Left out, and so untested: ${OF_MATRIX}.`,
    );
  });
});

describe("the nodes that a run will get", () => {
  async function withKeptCluster(nodeImage, programs) {
    const { kubeconfig } = await serveApi((_, response) =>
      response.setHeader("content-type", "application/json").end('{"items":[]}'),
    );
    writeFileSync(
      kubeconfig,
      JSON.stringify({ ...JSON.parse(readFileSync(kubeconfig, "utf8")), "current-context": "mock" }),
    );
    const machine = machineWith(programs);
    const engine = { kind: "docker", client: join(machine.bin, "docker"), env: {} };
    await writeState(machine.home, { name: "kept", engine, nodeImage, kubeconfig, kept: true, tools: {} });
    return machine;
  }

  test("with kindest/node nothing is left out, of a user's scenario either", async () => {
    const { context } = machineWith({ docker: DOCKER.running });
    const own = await planFiles({ "s.yaml": `${HEAD}disruptions: [drain+poweroff]\nvariants: [{ name: a }]` }, [
      "s.yaml",
    ]);
    for (const plan of [own, await planRun([], {})]) expect((await fitToNodes(plan, {}, context)).plan).toBe(plan);
  });

  test.skipIf(!hostFitsOwnEngine)("drainlab's own engine goes without it", async () => {
    const { context } = machineWith({ docker: DOCKER.failing });
    expect(chainsIn((await fit([], {}, context)).plan)).toEqual([]);
  });

  test("a kept cluster's own image counts, whatever a new one would get", async () => {
    const { context } = await withKeptCluster("packages", { docker: DOCKER.running });
    expect(chainsIn((await fit([], {}, context)).plan)).toEqual([]);
  });

  test("a kept cluster of kindest/node has it", async () => {
    const { context } = await withKeptCluster("kindest", {});
    expect(chainsIn((await fit([], {}, context)).plan)).toEqual([OF_MATRIX]);
  });

  test.each([DOCKER.running, DOCKER.failing])(
    "a run that keeps it never falls back to the own engine",
    async (docker) => {
      const before = machineWith({ docker, dockerd: "" });
      const { plan, nodeImage } = await fit([], {}, before.context);
      expect([chainsIn(plan), nodeImage]).toEqual([[OF_MATRIX], "kindest"]);

      const { context, changes } = machineWith();
      await expect(provideCluster({ nodeImage }, context)).rejects.toThrow("needs a running Docker or Podman");
      expect(changes()).toEqual([]);
    },
  );
});
