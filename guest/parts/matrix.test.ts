import { expect, test } from "vitest";
import { guestWithCluster } from "../machine/snapshots.js";
import { guestFor, verdictsOf } from "../testing/part.js";

test("with Linux's default limits, the whole matrix ends as expected", async () => {
  const { runToGreen, user } = await guestFor("matrix", await guestWithCluster());
  const { result, stderr } = await runToGreen("run");
  expect(result.trials).toHaveLength(34);
  expect(verdictsOf(result)).toMatchObject({ "graceful/rollout": "pass", "graceful/drain+poweroff": "pass" });
  expect(stderr).toMatch(/inotify instances free, this takes \d+ rounds.*less time.*sudo sysctl/);
  expect(await user.run("cat /proc/sys/fs/inotify/max_user_instances")).toBe("128");
});
