import { symlinkSync } from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import { CLAIMS } from "../../../scenarios/claims/table.js";
import { packageFile } from "../../basics/package-files.js";
import { folderWith, problemsOf, withVariants, type Files } from "../../scenario/testing/scenario-folder.js";
import { planRun } from "../plan.js";

const ALL = CLAIMS.map(({ id }) => id);

/** A user's project, to which a package manager has linked the shipped scenarios. */
function enterProject(files: Files = {}) {
  const before = process.cwd();
  process.chdir(folderWith(files));
  onTestFinished(() => process.chdir(before));
  symlinkSync(packageFile("scenarios"), "linked");
}

it.each([
  [["claims"], ALL],
  [["claims/", "claims/stop-signal"], ALL],
  [[packageFile("scenarios", "claims")], ALL],
  [["linked/claims/"], ALL],
  [["claims/two-tracks", "claims/two-tracks.ts"], ["two-tracks"]],
  [["linked/claims/hooks/hung-http-hook.ts", "claims/hooks/hung-http-hook"], ["hung-http-hook"]],
  [
    ["linked/claims/two-tracks.ts", "linked/claims/stop-signal"],
    ["two-tracks", "stop-signal"],
  ],
])("finds the claims of %j, and adds no default scenario", async (sources, claims) => {
  enterProject();
  expect(await planRun(sources, {})).toMatchObject({ claims, trials: [] });
});

it("puts the user's own claims folder first, and still finds a shipped claim by its id", async () => {
  enterProject({ "claims/mine.yaml": withVariants("name: a") });
  expect(await planRun(["claims", "claims/two-tracks"], { repeat: 3 })).toMatchObject({
    claims: ["two-tracks"],
    trials: [{ id: "s/a/rollout", repeat: 3 }],
  });
  expect(await problemsOf(planRun(["claims/mine.yml"], {}))).toEqual([
    expect.stringContaining('did you mean "claims/mine.yaml"?'),
  ]);
});

it.each([
  ["claims/two-track", {}, 'there is no such claim; did you mean "two-tracks"?'],
  ["claims/hooks/two-tracks", {}, "there is no such file, folder or shipped scenario"],
  ["two-tracks", {}, 'did you mean "claims/two-tracks"?'],
  ["./claims", {}, "there is no such file, folder or shipped scenario"],
  ["mine.ts", {}, "write a scenario as YAML or JSON"],
  ["claims", { maxErrors: 0 }, "--max-errors: does not apply to claims"],
  ["claims", { variants: ["two-tracks"] }, "pick one as claims/ID"],
])("refuses %s with %j", async (source, overrides, message) => {
  enterProject({ "mine.ts": "export default {};" });
  expect(await problemsOf(planRun([source], overrides))).toEqual([expect.stringContaining(message)]);
});
