import type { Step } from "../scenario/disruptions.js";
import { command } from "./command.js";
import { deletePod } from "./delete.js";
import type { Disruption } from "./disruption.js";
import { drain } from "./drain.js";
import { forceDelete } from "./force-delete.js";
import { powerCut } from "./power-cut.js";
import { poweroff } from "./poweroff.js";
import { rollout } from "./rollout.js";
import { scaleIn } from "./scale-in.js";

export const DISRUPTION_TABLE: Record<Step, Disruption> = {
  rollout,
  delete: deletePod,
  "force-delete": forceDelete,
  "scale-in": scaleIn,
  drain,
  poweroff,
  "power-cut": powerCut,
  command,
};
