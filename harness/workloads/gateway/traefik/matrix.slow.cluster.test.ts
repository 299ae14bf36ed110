import { describe, expect, inject, test } from "vitest";
import { shippedRun } from "../../../testing/shipped.js";

describe.skipIf(inject("noCluster"))("the shipped scenarios with Traefik", () => {
  test.each(["ingress", "httproute"] as const)(
    "by %s, the nine broken variants fail, and 95 in 100 of their failures have a cause",
    async (gatewayRoute) => {
      const result = await shippedRun(`gateway-${gatewayRoute}`);
      expect(result).toEndAsExpected();
      expect(result.trials.filter(({ expected }) => expected === "fail")).toHaveLength(9);
      const failures = result.trials.flatMap((trial) => trial.failures);
      const countOf = (some) => some.reduce((sum, { count }) => sum + count, 0);
      const explained = failures.filter(({ cause }) => cause !== "unexplained" && cause !== "overloaded");
      expect(countOf(explained) / countOf(failures)).toBeGreaterThanOrEqual(0.95);
    },
  );

  test("its restart loses requests with its defaults, and none with the right settings", async () => {
    expect(await shippedRun("gateway-restart")).toEndAsExpected();
  });
});
