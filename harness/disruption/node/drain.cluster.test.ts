import { describe, expect, inject, test } from "vitest";
import { disrupted, expectOnePodOnVictimNode } from "../../testing/disrupted.js";

describe.skipIf(inject("noCluster"))("a drain", () => {
  test("evicts a pod on every repeat, and a budget blocks only its own trial", async () => {
    const run = await disrupted("drain", {
      variants: [
        { name: "graceful", set: { replicas: 3, budget: { maxUnavailable: 1 } } },
        {
          name: "blocked",
          set: { budget: { minAvailable: "100%" } },
          expect: { verdict: "fail", because: ["drain-blocked"] },
        },
      ],
    });
    for (const repeat of await run.repeatsOf("graceful")) {
      expectOnePodOnVictimNode(repeat);
      expect(repeat.nodeStates.at(-1).unschedulable).toBe(true);
      expect(repeat.ofVictims("app", "signal")).toHaveLength(1);
      expect(repeat.after.filter(({ node }) => node !== repeat.injection.node)).toHaveLength(3);
    }
    expect(run.trial("blocked").findings).toMatchObject([
      { message: expect.stringContaining("PodDisruptionBudget app") },
    ]);
  });
});
