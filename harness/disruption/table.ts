import type { DisruptionName } from "../scenario/trial.js";
import type { Disruption } from "./disruption.js";
import { rollout } from "./rollout.js";

export const DISRUPTION_TABLE: Record<DisruptionName, Disruption> = { rollout };
