import { expect, test } from "vitest";
import { guestWithCluster } from "../machine/snapshots.js";
import { guestFor, STAND_IN_NODES } from "../testing/part.js";

test("a second cluster needs no registry, and a run that made it deletes it", async () => {
  const { root, user, drainlab, runToGreen } = await guestFor("offline", await guestWithCluster());
  await user.run("npx drainlab cluster down");
  await root.run("systemctl stop registry@mirror registry@private");
  expect((await drainlab("doctor")).stdout).toMatch(/ok +images/);

  const { result, stderr } = await runToGreen(`run quick ${STAND_IN_NODES}`);
  expect(result.cluster).toMatchObject({ engine: "docker", nodeImage: "kindest" });
  expect(stderr).not.toMatch(/Pulling|Building/);
  expect(await user.run("docker ps --all --quiet; docker volume ls --quiet")).toBe("");
});
