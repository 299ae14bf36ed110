import { readdirSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { Readable } from "node:stream";
import { expect, it, onTestFinished, vi } from "vitest";
import { packageFile } from "../../basics/package-files.js";
import { folderWith, problemsOf, planTrials } from "../../scenario/testing/scenario-folder.js";

const named = (name: string) => JSON.stringify({ formatVersion: 1, name, variants: [{ name: "v" }] });
const scenariosOf = async (...sources: string[]) => [
  ...new Set((await planTrials(sources, {})).map((trial) => trial.scenario)),
];

it("reads the scenario files directly in a folder, sorted, and each once", async () => {
  const folder = folderWith({
    "c.json": named("c"),
    "a.yaml": named("a"),
    "b.yml": named("b"),
    "._a.yaml": "\0",
    "notes.txt": "x",
    "sub.yaml/d.yaml": named("d"),
  });
  expect(await scenariosOf(folder, join(folder, "a.yaml"))).toEqual(["a", "b", "c"]);
});

it("reads standard input, and names it in messages", async () => {
  const stdin = Readable.from([Buffer.from(named("a b"))]) as typeof process.stdin;
  const spy = vi.spyOn(process, "stdin", "get").mockReturnValue(stdin);
  onTestFinished(() => spy.mockRestore());
  expect(await problemsOf(planTrials(["-", "-"], {}))).toEqual([expect.stringMatching(/^<stdin>:1 {2}name: /)]);
});

it("names the cause for each source that gives nothing", async () => {
  const empty = folderWith({});
  const folder = folderWith({ "checkout.yaml": named("a") });
  const [loop, typo] = [join(folder, "loop"), join(folder, "checkout.yml")];
  symlinkSync(loop, loop);
  expect(await problemsOf(planTrials([empty, loop, typo], {}))).toEqual([
    `${empty}: this folder has no .yaml, .yml or .json file directly in it`,
    `${loop}: cannot be read: its symbolic links form a loop`,
    expect.stringMatching(/checkout\.yml: there is no such file, folder or shipped scenario; did you mean/),
  ]);
});

it("finds every shipped scenario by its name, and shutdown-matrix by default", async () => {
  const files = readdirSync(packageFile("scenarios")).filter((file) => file.endsWith(".yaml"));
  for (const name of files.map((file) => basename(file, ".yaml"))) expect(await scenariosOf(name)).toEqual([name]);
  expect(await scenariosOf()).toEqual(["shutdown-matrix"]);
  expect(await problemsOf(planTrials(["shutdown-matrx"], {}))).toEqual([
    expect.stringContaining('did you mean "shutdown-matrix"?'),
  ]);
});
