/** The action's own steps, with scripts in place of drainlab, Helm and Docker. The guest runs them with the real ones. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { packageFile } from "../harness/basics/package-files.js";
import { runFolder } from "../harness/testing/drainlab.js";
import { action, runAction } from "./testing/runner.js";

const WRITES_A_RUN =
  'for out; do :; done; mkdir "$out"; echo {} >"$out/result.json"; echo "# Report" >"$out/report.md"';

async function run(inputs: Record<string, string>, drainlab = WRITES_A_RUN, helm = 'echo "$@"') {
  const { folder, remove } = runFolder();
  onTestFinished(remove);
  const bin = join(folder, "bin");
  mkdirSync(bin);
  const programs = {
    helm,
    docker: "",
    npm: `mkdir -p node_modules/.bin && cp ${bin}/drainlab node_modules/.bin`,
    drainlab: `printf '%s\\n' "$@" >${folder}/words; cat "\${2#--filename=}" >${folder}/first 2>&1\n${drainlab}`,
  };
  for (const [name, script] of Object.entries(programs))
    writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const env = { PATH: `${bin}:${process.env.PATH}` };
  const attempt = (script) => execa("bash", ["-ec", script], { cwd: folder, env, reject: false, stdin: "ignore" });
  const ended = await runAction(
    { package: "drainlab.tgz", ...inputs },
    { attempt, actionPath: packageFile(), temp: join(folder, "temp") },
  );
  const read = (name: string) =>
    existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8") : undefined;
  return { ...ended, read, words: read("words")?.trimEnd().split("\n").slice(1, -2) };
}

const onLinux = test.skipIf(process.platform !== "linux");

test("no script has an expression in its text", () => {
  for (const { run = "" } of action.runs.steps) expect(run).not.toContain("${{");
});

test("the template gives only inputs that the action has, and names this version", () => {
  const { steps } = parse(readFileSync(packageFile("templates/verify.yml"), "utf8")).jobs.verify;
  const step = steps.find(({ uses }) => uses?.includes("drainlab"));
  expect(Object.keys(action.inputs)).toEqual(expect.arrayContaining(Object.keys(step.with)));
  expect(step.uses).toBe(`OWNER/drainlab@v${JSON.parse(readFileSync(packageFile("package.json"), "utf8")).version}`);
});

onLinux("inputs reach drainlab as words, and nothing in them is run or expanded", async () => {
  const { words, read } = await run({
    manifests: "k8s/a b.yaml\r\n\n  $(touch ran)\n",
    load: "--help\napp:`touch ran`",
    args: `-H 'X-Name: $HOME; touch ran' --path "/a b"\r\n--slow-path /* ; touch ran`,
  });
  expect(words).toEqual([
    ...["--filename=k8s/a b.yaml", "--filename=$(touch ran)", "--load=--help", "--load=app:`touch ran`"],
    ...["-H", "X-Name: $HOME; touch ran", "--path", "/a b", "--slow-path", "/*", ";", "touch", "ran"],
  ]);
  expect(read("ran")).toBeUndefined();
});

onLinux("a chart is rendered with its values, and the rendered file does not stay", async () => {
  const { words, read } = await run({ chart: "-chart", values: "a.yaml\nb c.yaml" });
  expect(read("first")).toBe("template --values=a.yaml --values=b c.yaml -- -chart\n");
  expect(existsSync(words[0].replace("--filename=", ""))).toBe(false);
});

onLinux.each([
  [0, "pass"],
  [1, "fail"],
  [3, "inconclusive"],
  [4, "error"],
])("exit code %i is the verdict %s", async (exitCode, verdict) => {
  const ended = await run({ manifests: "k8s" }, `${WRITES_A_RUN}; exit ${exitCode}`);
  expect(ended).toMatchObject({ exitCode, summary: "# Report", outputs: { verdict } });
  expect(existsSync(join(ended.outputs.report, "result.json"))).toBe(true);
});

onLinux.each([
  ["a run that tests nothing and exits 0", { args: "--dry-run" }, "exit 0", undefined],
  ["a chart that does not render", { chart: "chart" }, WRITES_A_RUN, "echo half; exit 1"],
  ["values with no chart", { values: "a.yaml" }, WRITES_A_RUN, undefined],
  ["a quote that is not closed", { args: "--path '/a" }, WRITES_A_RUN, undefined],
])("%s is an error", async (_, inputs, drainlab, helm) => {
  const ended = await run({ manifests: "k8s", ...inputs }, drainlab, helm);
  expect(ended).toMatchObject({ exitCode: 2, outputs: { verdict: "error", report: "" } });
  expect(ended.summary).toContain("tested nothing");
});
