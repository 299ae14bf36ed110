import type { TestProject } from "vitest/node";
import { askAheadForOwnEngine } from "../provision/predict.js";
import { drainlab } from "./drainlab.js";

declare module "vitest" {
  interface ProvidedContext {
    noCluster: boolean;
  }
}

export default async function setup(project: TestProject) {
  const { exitCode, stdout, stderr } = await drainlab(["doctor"]);
  project.provide("noCluster", exitCode !== 0);
  if (exitCode === 0) return askAheadForOwnEngine();
  if (exitCode !== 4 || process.env.CI === "true")
    throw new Error(`The cluster tests cannot run.\n${stdout}\n${stderr}`);
  const rule = "!".repeat(80);
  console.warn(`\n${rule}\nSKIPPING EVERY CLUSTER TEST\n\n${stdout}\n${rule}\n`);
}
