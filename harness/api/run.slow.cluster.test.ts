import { describe, expect, inject, test } from "vitest";
import { GRACEFUL } from "../testing/drainlab.js";
import { keptOnFailure } from "../testing/kept-on-failure.js";
import { expectRestored } from "../testing/nodes.js";
import { defineScenario, run } from "./index.js";

const neverStarts = { spec: { template: { spec: { containers: [{ name: "app", command: ["false"] }] } } } };

describe.skipIf(inject("noCluster"))("a run through the API", () => {
  test("with retryInconclusive runs an inconclusive trial once more and says so, and a failure only once", async () => {
    const scenario = defineScenario({
      name: "retry",
      disruptions: ["rollout"],
      repeat: 1,
      defaults: GRACEFUL,
      variants: [
        { name: "never-starts", patches: [neverStarts] },
        { name: "exits", set: { onSignal: "exit", preStop: "none" } },
      ],
    });
    const lines = [];
    const result = await run(scenario, {
      out: keptOnFailure(),
      retryInconclusive: true,
      onProgress: (line) => lines.push(line),
    });

    expect(result).toFailBecause("cut-in-flight", { variant: "exits" });
    expect(result.rounds.map(({ trials }) => trials)).toEqual([2, 1]);
    expect(result.trials.map(({ verdict, round, firstAttempt }) => [verdict, round, firstAttempt?.round])).toEqual([
      ["inconclusive", 2, 1],
      ["fail", 1, undefined],
    ]);
    expect(lines).toContainEqual(expect.stringContaining("run once more: retry/never-starts/rollout"));
    await expectRestored();
  });

  test("that its signal interrupts restores the cluster before it rejects", async () => {
    const stop = new AbortController();
    const onProgress = (line) => line.endsWith("disruption") && stop.abort(new Error("enough"));
    const options = { out: keptOnFailure(), variant: "graceful", disruption: "drain", signal: stop.signal, onProgress };
    await expect(run("quick", options)).rejects.toThrow("enough");
    await expectRestored();
  });
});
