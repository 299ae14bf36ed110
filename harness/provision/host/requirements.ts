import which from "which";
import { EnvironmentError } from "../../basics/errors.js";
import { createCondaEnvironment, findConda } from "../tools/conda.js";
import { hasCgroupV1 } from "./cgroup.js";

export const THROWAWAY_WARNING =
  "Warning: these nodes are privileged containers on this machine's own kernel, and machines have gone down while " +
  "they ran. Use this only on a throwaway machine, such as a CI runner.";

const NO_CONDA = "there is no micromamba, mamba or conda on PATH (see https://mamba.readthedocs.io)";

/** Why this machine can run neither drainlab's own engine nor the node image that is built from packages. */
export async function unmetRequirements(): Promise<string[]> {
  if (process.platform !== "linux" || process.arch !== "x64") return ["this is not Linux on x64"];
  const requirements: [boolean, string][] = [
    [hasCgroupV1(), "this machine does not use cgroup v1"],
    [process.getuid?.() === 0, "drainlab is not running as root"],
    [(await which("apt-get", { nothrow: true })) !== null, "there is no apt-get"],
    [(await findConda()) !== undefined, NO_CONDA],
  ];
  return requirements.filter(([met]) => !met).map(([, reason]) => reason);
}

export async function installFromCondaForge(prefix: string, specs: string[], signal: AbortSignal): Promise<void> {
  const conda = await findConda();
  if (!conda) throw new EnvironmentError(`Cannot build from packages: ${NO_CONDA}.`);
  await createCondaEnvironment(conda, prefix, specs, signal);
}
