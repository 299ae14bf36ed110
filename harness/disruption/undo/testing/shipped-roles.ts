import { once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, vi } from "vitest";
import { packageFile } from "../../../basics/package-files.js";
import { useControlPlane } from "../../../testing/control-plane.js";

export const until = (check: () => unknown) => vi.waitFor(check, { timeout: 90_000, interval: 100 });

// With a label, as every real one has: the API server tracks no managers for an object that began with no field.
const nodeOf = (name: string) => ({ metadata: { name, labels: { "kubernetes.io/hostname": name } } });

/** A control plane on which the context `drainlab` has the shipped roles. */
export function useShippedRoles() {
  const plane = useControlPlane({ controllers: ["namespace-controller"], users: ["nobody"] });
  async function grant() {
    for (const role of ["watch", "verify", "drain"])
      await plane.apply(readFileSync(packageFile(`rbac/${role}.yaml`), "utf8"));
    await plane.addServiceAccountContext("drainlab-system", "drainlab");
  }
  beforeAll(grant, 60_000);
  const children = [];
  afterAll(() => children.forEach((child) => child.kill("SIGKILL")));

  /** The environment of a machine that has never run drainlab. */
  const newMachine = () => ({ env: { ...plane.env, DRAINLAB_HOME: mkdtempSync(join(plane.folder, "home-")) } });
  const namesIn = async (path: string) =>
    (await plane.call("GET", path)).items.map(({ metadata }) => metadata.name).sort();

  /** Starts a run on a new node of its own name, and returns once it has cordoned that. */
  async function draining(runId: string, { clockErrorMs = 0 } = {}) {
    await plane.call("POST", "/api/v1/nodes", nodeOf(runId));
    const args = [join(import.meta.dirname, "drainer.js"), "drainlab", runId, runId, String(clockErrorMs)];
    const child = execa(process.execPath, args, { ...newMachine(), reject: false, forceKillAfterDelay: false });
    children.push(child);
    let said = "";
    child.stderr.on("data", (chunk) => (said += chunk));
    await Promise.race([once(child.stdout, "data"), child.then(() => Promise.reject(new Error(said)))]);
    return { kill: (signal) => child.kill(signal), ended: child.then((it) => it), said: () => said };
  }

  return {
    plane,
    newMachine,
    draining,
    cordoned: () => namesIn("/api/v1/nodes?fieldSelector=spec.unschedulable=true"),
    namespaces: () => namesIn("/api/v1/namespaces?labelSelector=drainlab/run"),
  };
}
