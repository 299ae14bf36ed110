import { describe, expect, inject, test } from "vitest";
import { disrupted, NO_HANDLER } from "../testing/disrupted.js";

const uids = (pods) => pods.map(({ pod }) => pod);

describe.skipIf(inject("noCluster"))("on every repeat", () => {
  test.each([
    { disruption: "rollout", stopped: 2, left: 2 },
    { disruption: "delete", stopped: 1, left: 2 },
    { disruption: "scale-in", stopped: 1, left: 1 },
  ])("$disruption stops $stopped of 2 pods and leaves $left", async ({ disruption, stopped, left }) => {
    const run = await disrupted(disruption, { variants: [{ name: "graceful" }, NO_HANDLER] });
    for (const { injection, before, after, ofVictims } of await run.repeatsOf("graceful")) {
      expect([before.length, injection.victims.length, after.length]).toEqual([2, stopped, left]);
      expect(uids(after).filter((pod) => injection.victims.includes(pod))).toEqual([]);
      expect(ofVictims("app", "signal")).toHaveLength(stopped);
    }
    expect(run.trial("no-handler").terminations).toBe(2 * stopped);
  });

  test("force-delete removes the object, and waits for the process that outlives it", async () => {
    const run = await disrupted("force-delete", { variants: [NO_HANDLER] });
    for (const { ofVictims, after } of await run.repeatsOf("no-handler")) {
      const gone = ofVictims("kubernetes", "pod").find((state) => state.gone);
      const [exit] = ofVictims("kubernetes", "container-exit");
      expect(exit.code).toBe(137);
      expect(exit.atMs).toBeGreaterThan(gone.atMs);
      expect(after).toHaveLength(2);
    }
    expect(run.trial("no-handler")).toMatchObject({ verdict: "fail", terminations: 2, caveats: [] });
    expect(run.trial("no-handler").streams.some(({ sent, ok }) => ok < sent)).toBe(true);
  });

  test("the ASP.NET Core app is killed by nothing but its own ShutdownTimeout", async () => {
    const run = await disrupted("delete", {
      workload: { app: "aspnet" },
      defaults: { preStop: "3s" },
      variants: [{ name: "hasty", set: { shutdownTimeout: "1s" }, expect: "fail" }],
    });
    for (const { ofVictims } of await run.repeatsOf("hasty")) expect(ofVictims("app", "exit")).toHaveLength(1);
    expect(run.trial("hasty")).toMatchObject({ findings: [{ id: "cut-in-flight" }], caveats: [] });
  });
});
