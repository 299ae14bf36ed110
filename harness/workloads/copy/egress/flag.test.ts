import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { planVerify } from "../../../plan/own-service/verify.js";
import { planRun } from "../../../plan/plan.js";
import { runFolder } from "../../../testing/drainlab.js";
import { serverFile } from "../../../testing/servers/image.js";

const manifests = [serverFile("haproxy.yaml")];
const notesOf = ({ trials }) => trials[0].workload.notes.join("\n");

test("a copy is confined by default, and its notes say what is open", async () => {
  const closed = await planVerify({ manifests });
  expect(closed.inputs.egress).toEqual([]);
  expect(notesOf(closed)).toMatch(/reaches only its own namespace.*--allow-egress opens more/);
  expect(notesOf(await planVerify({ manifests, allowEgress: ["all"] }))).toContain("Egress: all is open");
});

test("run takes the flag for a scenario with manifests", async () => {
  const { folder, remove } = runFolder();
  onTestFinished(remove);
  const file = join(folder, "own.yaml");
  writeFileSync(
    file,
    JSON.stringify({ formatVersion: 1, name: "own", workload: { manifests }, variants: [{ name: "a" }] }),
  );
  const plan = await planRun([file], { allowEgress: ["db.shop.svc", "192.0.2.1:443"] });
  expect(plan.inputs.egress).toMatchObject([{ kind: "service" }, { kind: "network", port: 443 }]);
  expect(notesOf(plan)).toContain("by --allow-egress db.shop.svc, 192.0.2.1:443");
});

test("a bad destination, and the flag with only sample apps, are refused before anything starts", async () => {
  await expect(planVerify({ manifests, allowEgress: ["db:0"] })).rejects.toThrow(
    /^--allow-egress: "db:0": a port is[^\n]*$/,
  );
  await expect(planRun(["quick"], { allowEgress: ["all"] })).rejects.toThrow(
    "--allow-egress: is for your own manifests",
  );
});
