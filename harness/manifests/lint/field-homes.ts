/** Where each kind has the fields that the rules read. In a path, `*` stands for any item of a list. */
import { formatPath, type Path } from "../../model/place.js";
import type { Resource } from "../read/inventory.js";
import { isKnative, templatePathOf } from "../read/kinds.js";

export interface Homes {
  /** Fields that are reported wherever else they stand. Undefined for one that this kind does not have. */
  roaming: Map<string, Path | undefined>;
  /** Fields whose names are common, so that only a slip beside their own place is reported. */
  settled: Path[];
  /** The maps that a field can slip into with one wrong indentation. Labels and the like may have any key. */
  maps: Path[];
  /** Fields that take one of a few words. */
  choices: [Path, string[]][];
}

const LIMITS = ["maxUnavailable", "maxSurge"];

interface StrategyFields {
  key: string;
  /** The map that has its limits, and any other that is read. */
  parts: [string, ...string[]];
  types: string[];
}

const UPDATE = {
  key: "updateStrategy",
  parts: ["rollingUpdate"],
  types: ["RollingUpdate", "OnDelete"],
} satisfies StrategyFields;
const STRATEGIES: Record<string, StrategyFields> = {
  Deployment: { key: "strategy", parts: ["rollingUpdate"], types: ["RollingUpdate", "Recreate"] },
  DeploymentConfig: { key: "strategy", parts: ["rollingParams"], types: ["Rolling", "Recreate", "Custom"] },
  Rollout: { key: "strategy", parts: ["canary", "blueGreen"], types: [] },
  StatefulSet: UPDATE,
  DaemonSet: UPDATE,
};

const OTHER_KINDS: Record<string, string[]> = {
  Service: ["selector", "ports"],
  PodDisruptionBudget: ["selector", "minAvailable", "maxUnavailable"],
  HorizontalPodAutoscaler: ["minReplicas", "maxReplicas"],
  PersistentVolumeClaim: ["accessModes"],
};

const under = (parent: Path, names: string[]): Path[] => names.map((name) => [...parent, name]);

/** The same text for every container, of either list. */
export const patternOf = (path: Path): string =>
  formatPath(
    path.map((key) => (typeof key === "number" || key === "*" ? 0 : key === "initContainers" ? "containers" : key)),
  ).replaceAll("[0]", "[]");

export function homesOf(resource: Resource<unknown>): Homes {
  const template = templatePathOf(resource);
  if (!template) {
    const modes = ["ReadWriteOnce", "ReadWriteOncePod", "ReadWriteMany", "ReadOnlyMany"];
    const settled = under(["spec"], OTHER_KINDS[resource.kind] ?? []);
    return { roaming: new Map(), settled, maps: [["spec"]], choices: [[["spec", "accessModes", "*"], modes]] };
  }
  const pod = [...template, "spec"];
  const container = [...pod, "containers", "*"];
  const hook = [...container, "lifecycle", "preStop"];
  const fields = STRATEGIES[resource.kind];
  const strategy = fields && ["spec", fields.key];
  const limits = fields && ["spec", fields.key, fields.parts[0]];
  // Knative sets these itself, and refuses an object that has them.
  const unlessKnative = (path: Path): Path | undefined => (isKnative(resource) ? undefined : path);
  const containers = under(pod, ["containers", "initContainers"]).map((list) => [...list, "*"]);
  return {
    roaming: new Map([
      ["strategy", strategy],
      ["updateStrategy", strategy],
      ["rollingUpdate", limits],
      ...LIMITS.map((name): [string, Path | undefined] => [name, limits && [...limits, name]]),
      ["lifecycle", unlessKnative(hook.slice(0, -1))],
      ["preStop", unlessKnative(hook)],
      ["readinessProbe", [...container, "readinessProbe"]],
      ["terminationGracePeriodSeconds", unlessKnative([...pod, "terminationGracePeriodSeconds"])],
    ]),
    settled: [
      ...(template.length === 2 ? under(["spec"], ["replicas", "workloadRef", "volumeClaimTemplates"]) : []),
      ...(strategy ? under(strategy, ["type", ...fields.parts]) : []),
      ...under(pod, ["initContainers", "volumes", "shareProcessNamespace"]),
      ...under(container, ["command", "args", "ports", "restartPolicy"]),
      ...under(hook.slice(0, -1), ["postStart", "stopSignal"]),
      ...under(hook, ["exec", "sleep", "httpGet", "tcpSocket"]),
      [...hook, "exec", "command"],
    ],
    maps: [
      ...[[], ["metadata"], ...pod.map((_, depth) => pod.slice(0, depth + 1))],
      ...(template.length > 0 ? [[...template, "metadata"]] : []),
      ...(strategy && limits ? [strategy, limits] : []),
      ...containers.flatMap((path) =>
        (isKnative(resource) ? [0] : [0, 1, 2, 3]).map((depth) => [
          ...path,
          ...["lifecycle", "preStop", "exec"].slice(0, depth),
        ]),
      ),
    ],
    choices: [
      [[...pod, "initContainers", "*", "restartPolicy"], ["Always"]],
      ...(strategy ? [[[...strategy, "type"], fields.types] satisfies [Path, string[]]] : []),
    ],
  };
}
