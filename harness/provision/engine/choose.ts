import { EnvironmentError } from "../../basics/errors.js";
import type { NodeImageName } from "../../cluster/images.js";
import { unmetRequirements } from "../host/requirements.js";
import { findRunningEngine, type AskOptions, type RunningEngine } from "./running.js";

export interface EngineChoice {
  /** Undefined means drainlab's own engine. */
  running: RunningEngine | undefined;
  nodeImage: NodeImageName;
}

const HOW_TO_INSTALL =
  process.platform === "darwin"
    ? "Install and start one: brew install --cask docker-desktop"
    : "Install and start one. On Debian or Ubuntu: sudo apt-get install docker.io && sudo usermod -aG docker $USER";

const HOW_TO_START =
  "Start it (sudo systemctl start docker, Docker Desktop, or podman machine start), and try again once its `info` answers. " +
  "drainlab starts no engine of its own where one is installed.";

/** Decides where a new cluster would run, or says why none can. It changes nothing. */
export async function chooseEngine(wanted: NodeImageName | undefined, options?: AskOptions): Promise<EngineChoice> {
  const found = await findRunningEngine(options);
  if ("engine" in found && wanted !== "packages") return { running: found, nodeImage: "kindest" };

  const unmet = await unmetRequirements();
  if ("engine" in found) {
    if (unmet.length === 0) return { running: found, nodeImage: "packages" };
    throw new EnvironmentError(`--node-image packages cannot be used here: ${unmet.join("; ")}.`);
  }

  const lacking = ["A cluster needs a running Docker or Podman.", ...found.absent.map((reason) => `  ${reason}`)];
  if (found.isInstalled) throw new EnvironmentError([...lacking, HOW_TO_START].join("\n"));

  if (wanted === "kindest" && unmet.length === 0) unmet.push("it has no network from which to pull kindest/node");
  if (unmet.length === 0) return { running: undefined, nodeImage: "packages" };
  throw new EnvironmentError(
    [...lacking, `  drainlab cannot use an engine of its own: ${unmet.join("; ")}`, HOW_TO_INSTALL].join("\n"),
  );
}
