import { expect, test } from "vitest";
import { guestWithCluster } from "../machine/snapshots.js";
import { guestFor, verdictsOf } from "../testing/part.js";

test("a node that is drained and then powered off loses nothing, and comes back", async () => {
  const { runToGreen, user } = await guestFor("drain-poweroff", await guestWithCluster());
  const { result } = await runToGreen("run --variant graceful --disruption drain+poweroff");
  expect(verdictsOf(result)).toEqual({ "graceful/drain+poweroff": "pass" });

  const kubectl = (args: string) => user.run(`npx drainlab cluster exec -- kubectl ${args} --no-headers`);
  expect((await kubectl("get nodes")).split("\n").map((line) => line.split(/ +/)[1])).toEqual(Array(3).fill("Ready"));
  expect(await kubectl("get pods --all-namespaces")).not.toMatch(/^(default|drainlab)/m);
});
