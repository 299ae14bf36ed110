import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { packageFile } from "../../harness/basics/package-files.js";
import type { RunResult } from "../../harness/model/result.js";
import { guestFile, guestFolder } from "../build/cache.js";
import { KUBERNETES } from "../build/programs.js";
import { startGuest, type GuestSpec } from "../machine/guest.js";
import { installDrainlab } from "../machine/install.js";
import { DOCKER_USER } from "../machine/snapshots.js";

/** For a command that creates a cluster in the stock guest. */
export const STAND_IN_NODES = `--kubernetes ${KUBERNETES}`;

/** Starts a guest for one test, with the packed checkout installed. Its console and reports go to `reports/guest/NAME`. */
export async function guestFor(name: string, spec: GuestSpec, userName = DOCKER_USER) {
  const [reports, disk] = [packageFile("reports/guest", name), guestFolder("running")];
  for (const folder of [reports, disk]) rmSync(folder, { recursive: true, force: true });
  mkdirSync(reports, { recursive: true });
  const guest = await startGuest(spec, disk, join(reports, "serial.log"));
  onTestFinished(async () => {
    await guest.stop();
    rmSync(disk, { recursive: true });
  });
  const user = guest.as(userName);
  await installDrainlab(user);
  const drainlab = (args: string) => user.attempt(`npx drainlab ${args}`);

  async function fetchResult(folder: string, as = folder): Promise<RunResult> {
    await user.fetch(folder, join(reports, as));
    return JSON.parse(readFileSync(join(reports, as, "result.json"), "utf8"));
  }

  /** Runs a command that writes a run, and expects every trial to end as expected. */
  async function runToGreen(args: string, out = "run") {
    const { exitCode, stdout, stderr } = await drainlab(`${args} --out ${out}`);
    console.error(stdout);
    const result = await fetchResult(out);
    expect(exitCode, stderr).toBe(0);
    return { result, stderr };
  }

  /** Builds the image `shop:dev`, and returns the manifests that use it. */
  async function buildShop() {
    await user.send(guestFile("service"), ".");
    await user.run("docker build --quiet --tag shop:dev service");
    return readFileSync(guestFile("service/chart/templates/shop.yaml"), "utf8").replace(/\{\{.*\}\}/, "shop:dev");
  }

  return { guest, root: guest.as("root"), user, reports, drainlab, fetchResult, runToGreen, buildShop };
}

export const verdictsOf = ({ trials }: RunResult) =>
  Object.fromEntries(trials.map(({ variant, disruption, verdict }) => [`${variant}/${disruption}`, verdict]));
