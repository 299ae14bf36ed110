import { describe, expect, inject, test } from "vitest";
import { renderTerminal } from "../report/terminal.js";
import { expectAnswerInView } from "../report/testing/in-view.js";
import { expectCausesFound } from "../testing/causes.js";
import { expectRestored } from "../testing/nodes.js";
import { shippedRun } from "../testing/shipped.js";

describe.skipIf(inject("noCluster"))("the whole shutdown matrix", () => {
  test("ends as expected under every disruption, and only graceful passes", { timeout: 1_800_000 }, async () => {
    const run = await shippedRun("matrix");
    expect(run).toEndAsExpected();

    const { trials, cluster, leftOut = [] } = run;
    const hasChain = cluster.nodeImage !== "packages";
    expect(leftOut.map(({ id }) => id)).toEqual(hasChain ? [] : ["shutdown-matrix/graceful/drain+poweroff"]);
    expect(trials).toHaveLength(3 * 11 + 1 - leftOut.length);
    expect(renderTerminal(run, { color: false })).toMatch(
      hasChain
        ? /Variant .* rollout +drain +poweroff +drain\+poweroff/
        : /Variant .* rollout +drain +poweroff\n[^]*Left out/,
    );
    expect(
      trials.filter(({ verdict }) => verdict === "pass").map(({ variant, disruption }) => `${variant} ${disruption}`),
    ).toEqual(["graceful rollout", "graceful drain", ...(hasChain ? ["graceful drain+poweroff"] : [])]);
    await expectCausesFound(run.folder);
    await expectRestored();
    await expectAnswerInView(run.report);
  });
});
