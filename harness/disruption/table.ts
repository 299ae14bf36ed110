import type { Step } from "../model/disruptions.js";
import { command } from "./command/command.js";
import { deletePod } from "./delete.js";
import type { Disruption } from "./disruption.js";
import { forceDelete } from "./force-delete.js";
import { gatewayRestart } from "./gateway-restart.js";
import { drain } from "./node/drain.js";
import { powerCut } from "./node/power-cut.js";
import { poweroff } from "./node/poweroff.js";
import { rollout } from "./rollout.js";
import { scaleIn } from "./scale-in.js";
import { rollback, upgrade } from "./upgrade.js";

export const DISRUPTION_TABLE: Record<Step, Disruption> = {
  rollout,
  delete: deletePod,
  "force-delete": forceDelete,
  "scale-in": scaleIn,
  drain,
  poweroff,
  "power-cut": powerCut,
  "gateway-restart": gatewayRestart,
  upgrade,
  rollback,
  command,
};
