/** How each kind replaces its pods, and how its own fields say "surge first" and "stop first". */
import type { Workload } from "../read/inventory.js";
import type { Amount } from "../read/shapes.js";
import { podsIn } from "../relations.js";

export interface Strategy {
  /** Where it says that every old pod stops before a new one starts. */
  recreatesAt?: string[];
  /** Undefined where it is left at a default, which never takes all of several replicas. */
  unavailable?: { amount: Amount; at: string[]; round: (pods: number) => number };
  /** Whether a new pod starts beside the old ones. */
  surges: boolean;
  /** The fix that keeps pods up during a rollout. */
  keepUp: string;
  /** The fix that frees a volume before its next pod starts. Undefined for a kind that always does. */
  stopFirst?: string;
}

type Limits = { maxUnavailable?: Amount | null; maxSurge?: Amount | null } | null | undefined;

const SURGE_FIRST = "{ maxUnavailable: 0, maxSurge: 1 }";

const hasSurge = (limits: Limits): boolean => podsIn(limits?.maxSurge ?? "25%", 1, Math.ceil) > 0;

function unavailableOf(limits: Limits, at: string[], round: (pods: number) => number): Strategy["unavailable"] {
  const amount = limits?.maxUnavailable;
  return amount ? { amount, at: [...at, "maxUnavailable"], round } : undefined;
}

/** A Deployment and a DeploymentConfig differ only in two words. */
function rollingOrRecreate(
  { spec: { strategy } }: Workload,
  rolling: string,
  key: "rollingUpdate" | "rollingParams",
): Strategy {
  const limits = strategy?.[key];
  const fixes = {
    keepUp: `strategy: { type: ${rolling}, ${key}: ${SURGE_FIRST} }`,
    // The API server refuses Recreate beside the limits of a rolling update, which it has itself put in a live object.
    stopFirst: `strategy: { type: Recreate, ${key}: null }`,
  };
  if (strategy?.type === "Recreate") return { ...fixes, recreatesAt: ["strategy"], surges: false };
  if (strategy?.type === "Custom") return { ...fixes, surges: false };
  return { ...fixes, surges: hasSurge(limits), unavailable: unavailableOf(limits, ["strategy", key], Math.floor) };
}

/** With blue-green, or with a router of traffic, the old pods all stay until the new ones are ready. */
function ofRollout({ spec: { strategy } }: Workload): Strategy {
  const { canary, blueGreen } = strategy ?? {};
  const keepsOld = Boolean(blueGreen ?? canary?.trafficRouting);
  return {
    surges: keepsOld || hasSurge(canary),
    unavailable: keepsOld ? undefined : unavailableOf(canary, ["strategy", "canary"], Math.floor),
    keepUp: `strategy: { canary: ${SURGE_FIRST} }`,
    stopFirst: "In place of its strategy: strategy: { canary: { maxUnavailable: 1, maxSurge: 0 } }",
  };
}

function oneByOne({ spec: { updateStrategy } }: Workload): Strategy {
  const limits = updateStrategy?.type === "OnDelete" ? undefined : updateStrategy?.rollingUpdate;
  return {
    surges: false,
    unavailable: unavailableOf(limits, ["updateStrategy", "rollingUpdate"], Math.ceil),
    keepUp: "updateStrategy: { rollingUpdate: { maxUnavailable: 1 } }",
  };
}

const STRATEGIES: Record<string, (workload: Workload) => Strategy> = {
  Deployment: (workload) => rollingOrRecreate(workload, "RollingUpdate", "rollingUpdate"),
  DeploymentConfig: (workload) => rollingOrRecreate(workload, "Rolling", "rollingParams"),
  Rollout: ofRollout,
  StatefulSet: oneByOne,
  DaemonSet: oneByOne,
};

/** Undefined for a kind that has no rollouts. */
export const strategyOf = (workload: Workload): Strategy | undefined => STRATEGIES[workload.kind]?.(workload);
