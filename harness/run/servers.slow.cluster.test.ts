import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { packageFile } from "../basics/package-files.js";
import { SERVER_IDS } from "../servers/table.js";
import { drainlab, runFolder } from "../testing/drainlab.js";
import { shippedRun } from "../testing/shipped.js";

/** Where a reader would put a line, by the words that go with it. */
const PLACES = { "in the http block of nginx.conf": "    http {\n", "in the [global] section": "    [global]\n" };

describe.skipIf(inject("noCluster"))("the known servers", () => {
  test("each is recognised, fails as it comes, and passes with its fix", { timeout: 1_500_000 }, async () => {
    const run = await shippedRun("servers");
    expect(run).toEndAsExpected();
    expect(
      run.trials.map(({ scenario, variant, server, verdict }) => [scenario, variant, server?.id, verdict]),
    ).toEqual(
      SERVER_IDS.toSorted().flatMap((id) => [
        [id, "plain", id, "fail"],
        [id, "fixed", id, "pass"],
      ]),
    );
  });

  test.each([
    ["nginx", "nginx", /kill -QUIT 1.*keepalive_time/s],
    ["gunicorn", "python3 gunicorn", /its own timeout of 30 s.*terminationGracePeriodSeconds: 40/s],
    ["php-fpm", "nginx", /sleep 10; kill -QUIT 1.*process_control_timeout/s],
  ])("verify names the fix of a plain %s, and that fix passes as printed", async (id, pid1, words) => {
    const [plain, fixed] = [runFolder(), runFolder()];
    onTestFinished(plain.remove);
    onTestFinished(fixed.remove);
    const file = packageFile("scenarios/servers/manifests", `${id}.yaml`);
    const { stdout } = await drainlab(["verify", "-f", file, "--slow-path", "/slow", "--out", plain.out]);
    const { trials } = plain.result();
    expect(trials[0], stdout).toMatchObject({ verdict: "fail", pid1, server: { id } });
    expect(stdout.replace(/\s+/g, " ")).toMatch(words);

    const changes = new Map(
      trials.flatMap((it) => it.findings).flatMap((it) => it.changes.map((change) => [change.code, change])),
    );
    let manifests = readFileSync(file, "utf8");
    for (const { where, code } of changes.values()) {
      const [, after] = Object.entries(PLACES).find(([start]) => where.startsWith(start)) ?? [];
      if (after) manifests = manifests.replace(after, `${after}    ${code}\n`);
      else expect(where).toMatch(/^in the (container|pod's spec)/);
    }
    writeFileSync(fixed.file, manifests);
    const patch = ["--patch", join(plain.out, "patch.yaml")];
    const again = await drainlab(["verify", "-f", fixed.file, "--slow-path", "/slow", ...patch, "--out", fixed.out]);
    const patched = fixed.result().trials.filter(({ variant }) => variant === "patched");
    expect(
      patched.map(({ verdict }) => verdict),
      again.stdout,
    ).toEqual(["pass", "pass"]);
    expect(again.exitCode).toBe(0);
  });
});
