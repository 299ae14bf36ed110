import { join } from "node:path";
import which from "which";
import { NEVER } from "../basics/wait.js";
import { cachedBuild, findBuild } from "../cluster/host/cache.js";
import { drainlabHome } from "../cluster/host/context.js";
import { withClusterLock } from "../cluster/host/lock.js";
import { KUBERNETES_VERSION } from "../cluster/versions.js";
import { installFromCondaForge } from "../provision/host/requirements.js";
import { findConda } from "../provision/tools/conda.js";

const NAMES = ["etcd", "kube-apiserver", "kube-controller-manager"];
const BUILD = { kind: "control-plane", inputs: [`kubernetes-server=${KUBERNETES_VERSION}`, "etcd"] };

// A home with a lock of its own, so that these tests never wait for a run on a cluster.
const home = join(drainlabHome(), "tests");
const allOnPath = NAMES.every((name) => which.sync(name, { nothrow: true }));

async function isUnavailable() {
  if (allOnPath || findBuild(home, BUILD) || (process.platform === "linux" && (await findConda()))) return false;
  const reason = `they need ${NAMES.join(", ")} on PATH, or Linux with micromamba, mamba or conda to install them`;
  if (process.env.CI === "true") throw new Error(`The tests on a real API server cannot run: ${reason}.`);
  console.warn(`SKIPPING the tests on a real API server: ${reason}.`);
  return true;
}

/** For `describe.skipIf`. In CI nothing is skipped: the import fails instead. */
export const noControlPlane = await isUnavailable();

/** The path of a program: from PATH, or else from conda-forge, installed once. */
export async function controlPlaneProgram(name: string) {
  if (allOnPath) return which(name);
  const install = () =>
    cachedBuild(home, BUILD, (into) => installFromCondaForge(join(into, "conda"), BUILD.inputs, NEVER));
  const folder =
    findBuild(home, BUILD) ?? (await withClusterLock({ home, signal: NEVER, note: () => undefined }, install));
  return join(folder, "conda/bin", name);
}
