import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { EnvironmentError } from "../../basics/errors.js";
import { createCondaEnvironment, findConda } from "./conda.js";
import { emptyMachine } from "./testing/machine.js";

const LITTER = `mkdir -p "$HOME/.conda" "$CONDA_PKGS_DIRS"; echo "$5" >> "$HOME/.conda/environments.txt"`;

async function setUp(script: string) {
  const machine = await emptyMachine();
  const parent = join(machine.root, "with space");
  await mkdir(parent);
  const conda = await machine.install("micromamba", `${LITTER}\n${script}`);
  const create = () => createCondaEnvironment(conda, join(parent, "env"), ["a==1", "b"], machine.context.signal);
  return { machine, parent, create };
}

test("prefers micromamba to mamba, and mamba to conda", async () => {
  const machine = await emptyMachine();
  expect(await findConda()).toBeUndefined();
  for (const name of ["conda", "mamba", "micromamba"]) {
    const path = await machine.install(name, "");
    expect(await findConda()).toBe(path);
  }
});

test("asks conda-forge alone, and leaves only the environment", async () => {
  const { machine, parent, create } = await setUp(`mkdir "$5"; echo "$@" > "$5/arguments"`);
  await create();
  const commandLine = await readFile(join(parent, "env/arguments"), "utf8");
  expect(commandLine).toMatch(/^create --yes .* --override-channels --channel conda-forge a==1 b\n$/);
  expect(await readdir(parent)).toEqual(["env"]);
  expect(await readdir(machine.userHome)).toEqual([]);
});

test("the user's settings still apply, and survive", async () => {
  const { machine, parent, create } = await setUp(`mkdir "$5"; cat "$HOME/.config/conda/.condarc" > "$5/seen"`);
  const settings = join(machine.userHome, ".config/conda");
  await mkdir(settings, { recursive: true });
  await writeFile(join(settings, ".condarc"), "ssl_verify: company.pem");
  await create();
  expect(await readFile(join(parent, "env/seen"), "utf8")).toBe("ssl_verify: company.pem");
  expect(await readdir(settings)).toEqual([".condarc"]);
});

test("a failure keeps conda's output and removes the package cache", async () => {
  const { parent, create } = await setUp("echo 'nothing provides a' >&2; exit 1");
  const error = await create().catch((error: unknown) => error);
  expect(error).toBeInstanceOf(EnvironmentError);
  expect(String(error)).toContain("nothing provides a");
  expect(await readdir(parent)).toEqual([]);
});

test("an abort ends conda and removes the package cache", async () => {
  const { machine, parent, create } = await setUp(`mkdir "$5"; exec sleep 60`);
  const creating = create();
  await vi.waitUntil(() => existsSync(join(parent, "env")), { timeout: 10_000 });
  machine.abort(new Error("interrupted"));
  await expect(creating).rejects.toThrow("interrupted");
  expect(await readdir(parent)).toEqual(["env"]);
});
