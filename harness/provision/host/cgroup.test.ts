import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../../scenario/testing/scenario-folder.js";
import { createCappedCgroup } from "./cgroup.js";

test("the engine joins a cgroup of its own in each hierarchy that Docker leaves alone", async () => {
  const hierarchies = ["cpu", "cpu,cpuacct", "cpuset", "memory", "misc", "openrc", "pids", "systemd"];
  const root = folderWith({ ...Object.fromEntries(hierarchies.map((it) => [`${it}/tasks`, ""])), "unmounted/x": "" });
  const folders = await createCappedCgroup("ours", root);
  expect(folders).toEqual([join(root, "misc/ours"), join(root, "openrc/ours")]);
  expect(folders.map(existsSync)).toEqual([true, true]);
});
