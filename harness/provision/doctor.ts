import { availableParallelism } from "node:os";
import { EnvironmentError } from "../basics/errors.js";
import type { NodeImageName } from "../cluster/images.js";
import { readState } from "../cluster/state.js";
import { KUBERNETES_VERSION } from "../cluster/versions.js";
import { chooseEngine, type EngineChoice } from "./engine/choose.js";
import { ENGINE_HOST_PACKAGES } from "./engine/programs.js";
import { BOOTSTRAP_PACKAGES, missingHostPackages } from "./host/debian.js";
import { THROWAWAY_WARNING } from "./host/requirements.js";
import { checkInotify, checkResources, type Check } from "./resources.js";
import type { ToolName } from "./tools/catalogue.js";
import { findConda } from "./tools/conda.js";
import { findTool } from "./tools/resolve.js";

const BY_NAME = "On these nodes, drain+poweroff runs only when --disruption names it.";

/** Everything that a new cluster needs of this machine, as it is now. It changes nothing. */
export async function diagnose(wanted: NodeImageName | undefined, home: string): Promise<Check[]> {
  let choice: EngineChoice = { running: undefined, nodeImage: "kindest" };
  let engine: Check[];
  try {
    choice = await chooseEngine(wanted);
    engine = engineChecks(choice);
  } catch (error) {
    if (!(error instanceof EnvironmentError)) throw error;
    engine = [{ name: "engine", status: "lacking", found: error.message }];
  }
  return [
    ...engine,
    await toolCheck("kind", home),
    await toolCheck("kubectl", home),
    coresCheck(),
    ...(await checkResources(choice, home, KUBERNETES_VERSION)),
    ...(await checkInotify()),
    await clusterCheck(home),
  ];
}

function engineChecks({ running, nodeImage }: EngineChoice): Check[] {
  const found = running
    ? `${running.engine.kind} ${running.version}`
    : "none is installed, so drainlab starts its own; at a terminal it asks first";
  if (nodeImage === "kindest") return [{ name: "engine", status: "ok", found }];

  const engine: Check = { name: "engine", status: "ok", found: [found, THROWAWAY_WARNING, BY_NAME].join("\n") };
  const missing = missingHostPackages(running ? BOOTSTRAP_PACKAGES : ENGINE_HOST_PACKAGES).join(" ");
  if (!missing) return [engine];
  const packages: Check = running
    ? { name: "packages", status: "lacking", found: `missing: ${missing}`, fix: `Run: apt-get install ${missing}` }
    : { name: "packages", status: "ok", found: `drainlab will install with apt: ${missing}` };
  return [engine, packages];
}

async function toolCheck(name: ToolName, home: string): Promise<Check> {
  const tool = await findTool(name, home);
  if (tool) return { name, status: "ok", found: `${tool.version} at ${tool.path}` };
  const source = (await findConda()) ? "conda-forge" : "its official releases";
  return { name, status: "ok", found: `no suitable version yet; drainlab will fetch one from ${source}` };
}

function coresCheck(): Check {
  const cores = availableParallelism();
  const check = { name: "cores", found: String(cores) };
  return cores >= 2 ? { ...check, status: "ok" } : { ...check, status: "low", fix: "Use a machine with at least 2." };
}

async function clusterCheck(home: string): Promise<Check> {
  const state = await readState(home);
  if (!state) return { name: "cluster", status: "ok", found: "none; a run creates its own" };
  const { reconnect } = await import("./lifecycle.js");
  if (await reconnect(state)) return { name: "cluster", status: "ok", found: `${state.name} is running` };
  const fix = "Unless a command is creating it now, `drainlab cluster down` or the next run removes it.";
  return { name: "cluster", status: "low", found: `${state.name} does not answer`, fix };
}
