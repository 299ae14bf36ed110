import { availableParallelism } from "node:os";
import { EnvironmentError } from "../basics/errors.js";
import { NEVER } from "../basics/wait.js";
import { workersOf, type KindCluster } from "../cluster/cluster.js";
import { STOCK_IMAGES, type NodeImageName } from "../cluster/images.js";
import { measureFreeRoom } from "../cluster/nodes/free-room.js";
import { readState, type ClusterState } from "../cluster/state.js";
import type { Check } from "./checks/check.js";
import { checkMachine } from "./checks/machine.js";
import { checkRoom } from "./checks/room.js";
import { chooseEngine, type EngineChoice } from "./engine/choose.js";
import { ENGINE_HOST_PACKAGES } from "./engine/programs.js";
import { BOOTSTRAP_PACKAGES, missingHostPackages } from "./host/debian.js";
import { THROWAWAY_WARNING } from "./host/requirements.js";
import { hasImage } from "./images/pull.js";
import { builtNodeImages } from "./node-image/node-image.js";
import type { ToolName } from "./tools/catalogue.js";
import { findConda } from "./tools/conda.js";
import { findTool } from "./tools/resolve.js";

const BY_NAME = "On these nodes, drain+poweroff runs only when --disruption names it.";

/** Everything that a run needs of this machine, as it is now. It changes nothing. */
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
  const state = await readState(home);
  const cluster = state && (await (await import("./lifecycle.js")).reconnect(state));
  return [
    ...engine,
    await toolCheck("kind", home),
    await toolCheck("kubectl", home),
    coresCheck(choice.running?.cores || availableParallelism()),
    ...(cluster ? await roomChecks(cluster) : await checkMachine(choice, {}, home)),
    ...(cluster ? [] : await imageChecks(choice)),
    clusterCheck(state, cluster !== undefined),
  ];
}

function engineChecks({ running, nodeImage }: EngineChoice): Check[] {
  const found = running
    ? `${running.engine.kind} ${running.version}${running.isRootless ? ", rootless" : ""}`
    : "none is installed, so drainlab starts its own; at a terminal it asks first";
  if (nodeImage === "kindest") return [{ name: "engine", status: "ok", found }];

  const fix = running ? "Leave out --node-image packages." : "On any other machine, install Docker or Podman.";
  const engine: Check = { name: "engine", status: "risky", found: [found, THROWAWAY_WARNING, BY_NAME].join("\n"), fix };
  const missing = missingHostPackages(running ? BOOTSTRAP_PACKAGES : ENGINE_HOST_PACKAGES).join(" ");
  if (!missing) return [engine];
  const packages: Check = running
    ? { name: "packages", status: "lacking", found: `missing: ${missing}`, fix: `Run: apt-get install ${missing}` }
    : { name: "packages", status: "ok", found: `drainlab will install with apt: ${missing}` };
  return [engine, packages];
}

/** A running cluster has what it needs, so what counts is the room beside it. */
async function roomChecks(cluster: KindCluster): Promise<Check[]> {
  const free = await measureFreeRoom(cluster, NEVER);
  return checkRoom(free, { workers: workersOf(cluster).length, hasCgroupV2: free.hasCgroupV2 });
}

/** Only a pull would show that the engine can pull, and that would change the machine. */
async function imageChecks({ running, nodeImage }: EngineChoice): Promise<Check[]> {
  if (!running || nodeImage !== "kindest") return [];
  const { engine } = running;
  const hasAll =
    (await hasImage(engine, STOCK_IMAGES.node)) &&
    (await hasImage(engine, STOCK_IMAGES.nginx)) &&
    (await builtNodeImages(nodeImage, engine)).length > 0;
  if (hasAll) return [{ name: "images", status: "ok", found: "in the engine, so a cluster needs no network" }];
  const found = "the first cluster pulls three from Docker Hub, and adds a Debian package to one";
  return [{ name: "images", status: "unknown", found }];
}

async function toolCheck(name: ToolName, home: string): Promise<Check> {
  const tool = await findTool(name, home);
  if (tool) return { name, status: "ok", found: `${tool.version} at ${tool.path}` };
  const source = (await findConda()) ? "conda-forge" : "its official releases";
  return { name, status: "ok", found: `no suitable version yet; drainlab will fetch one from ${source}` };
}

function coresCheck(cores: number): Check {
  const check = { name: "cores", found: String(cores) };
  return cores >= 2 ? { ...check, status: "ok" } : { ...check, status: "low", fix: "Give the engine at least 2." };
}

function clusterCheck(state: ClusterState | undefined, answers: boolean): Check {
  if (!state) return { name: "cluster", status: "ok", found: "none; a run creates its own" };
  if (answers) return { name: "cluster", status: "ok", found: `${state.name} is running` };
  const fix = "Unless a command is creating it now, `drainlab cluster down` or the next run removes it.";
  return { name: "cluster", status: "low", found: `${state.name} does not answer`, fix };
}
