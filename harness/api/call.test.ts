import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test, vi } from "vitest";
import { packageFile } from "../basics/package-files.js";
import { DOCKER, machineWith } from "../testing/stand-ins.js";

/** A run whose Docker does not answer until the test lets it, and then has too little memory for a cluster. */
async function waitingRun() {
  const { folder, out, install } = machineWith();
  const [asked, go] = [join(folder, "asked"), join(folder, "go")];
  install(
    "docker",
    `: > ${asked}; while [ -d ${folder} ] && [ ! -e ${go} ]; do /bin/sleep 0.05; done; ${DOCKER.running}`,
  );
  const script = `
    import { run } from ${JSON.stringify(packageFile("dist/harness/api/index.js"))};
    await run("quick", { out: process.argv[1] });`;
  const caller = execa(process.execPath, ["--input-type=module", "--eval", script, out], { reject: false });
  await vi.waitUntil(() => existsSync(asked), { timeout: 25_000 });
  return { caller, out, go };
}

test.each([
  ["SIGTERM", "interrupted"],
  ["SIGKILL", "broke-off"],
] as const)("a run whose caller gets %s still comes to its end", async (signal, kind) => {
  const { caller, out, go } = await waitingRun();
  caller.kill(signal);
  await caller;
  writeFileSync(go, "");
  await vi.waitUntil(
    () => ["result.json", "report.html", "report.md", "junit.xml"].every((name) => existsSync(join(out, name))),
    { timeout: 25_000 },
  );
  expect(JSON.parse(readFileSync(join(out, "record/run.json"), "utf8")).ending).toMatchObject({ kind });
});
