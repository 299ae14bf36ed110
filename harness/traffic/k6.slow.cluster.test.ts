import { appendFileSync, copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { NEVER } from "../basics/wait.js";
import { drainlabHome } from "../cluster/host/context.js";
import { packagesImage } from "../provision/node-image/packages.js";
import { drainlab, runFolder } from "../testing/drainlab.js";
import { canBuildServers } from "../testing/users-cluster.js";

function folderWith(files: Record<string, string> = {}) {
  const run = runFolder();
  onTestFinished(run.remove);
  mkdirSync(join(run.folder, "lib"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(run.folder, name), text);
  return { ...run, script: join(run.folder, "orders.js") };
}

const SCRIPT = {
  "orders.js": `import http from "k6/http";
import { path } from "./lib/paths.js";
const body = open("./order.json");
export const options = { vus: 2, duration: "1s" };
export default function () {
  http.post(__ENV.BASE_URL + path, body);
  http.get(__ENV.BASE_URL + "/");
}`,
  "lib/paths.js": 'export const path = "/work?ms=1500";',
  "order.json": "{}",
};

describe.skipIf(inject("noCluster"))("k6", () => {
  test("gives the verdicts and the causes that undici does", async () => {
    const run = folderWith();
    const { exitCode, stdout } = await drainlab(["run", "quick", "--engine", "k6", "--out", run.out]);
    expect(
      run.result().trials.map(({ verdict }) => verdict),
      stdout,
    ).toEqual(["fail", "fail", "pass"]);
    expect(run.trial("graceful").streams.map(({ engine }) => engine)).toEqual(["k6", "k6", "k6", "k6"]);
    expect(exitCode).toBe(0);
  });

  test.skipIf(!canBuildServers)("runs the user's script, with its imports, in the user's build", async () => {
    const run = folderWith(SCRIPT);
    const binary = join(run.folder, "k6");
    copyFileSync(await packagesImage.provideK6({ home: drainlabHome(), signal: NEVER, note: () => undefined }), binary);
    // Another file than the stock one, which runs all the same.
    appendFileSync(binary, "ours");
    const variants = ["--variant", "exit-at-once", "--variant", "graceful"];
    const ended = await drainlab([
      "run",
      "quick",
      ...variants,
      "--k6-script",
      run.script,
      "--k6-binary",
      binary,
      "--out",
      run.out,
    ]);

    const [broken, graceful] = ["exit-at-once", "graceful"].map((variant) => run.trial(variant).streams.at(-1));
    expect(ended.stderr).toContain(`Loading ${binary}`);
    expect(broken, ended.stdout).toMatchObject({
      engine: "k6",
      script: "orders.js",
      errors: { CLOSED: expect.any(Number) },
    });
    expect(graceful.ok).toBeGreaterThan(100);
    expect(run.trial("graceful")).toMatchObject({
      verdict: "pass",
      warnings: [expect.stringContaining("sends a GET again")],
    });
    expect(ended.exitCode).toBe(0);
  });

  test.each([
    [
      "drops iterations",
      `export const options = { scenarios: { a: { executor: "constant-arrival-rate", rate: 5, duration: "1h", preAllocatedVUs: 1 } } };`,
      /k6 dropped \d+ iterations/,
    ],
    [
      "ends too soon",
      `export const options = { scenarios: { a: { executor: "constant-vus", duration: "6s" } } };`,
      /k6 ended before the trial did/,
    ],
    ["cannot be loaded", "import 'k6/x/faker';", /k6 cannot load the script[^]*k6\/x\/faker/],
  ])("a script that %s is inconclusive", async (_, head, reason) => {
    const run = folderWith({
      "orders.js": `import http from "k6/http";\n${head}\nexport default () => http.post(__ENV.BASE_URL + "/work?ms=500");`,
    });
    const { exitCode } = await drainlab([
      "run",
      "quick",
      "--variant",
      "graceful",
      "--k6-script",
      run.script,
      "--include-logs",
      "--out",
      run.out,
    ]);
    expect(run.trial("graceful").inconclusiveReasons.join("\n")).toMatch(reason);
    expect(exitCode).toBe(3);
  });
});
