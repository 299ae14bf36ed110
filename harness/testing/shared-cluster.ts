import type { TestProject } from "vitest/node";
import { clusterIsUp, succeed } from "./drainlab.js";

/** A cluster that was up before the tests is used, and left running. */
export default async function setup(project: TestProject) {
  if (project.getProvidedContext().noCluster) return;
  console.log("Starting the cluster that the tests share. The first time, that takes a few minutes.");
  const isReused = await clusterIsUp();
  await succeed(["cluster", "up"]);
  return async () => void (isReused || (await succeed(["cluster", "down"])));
}
