import { areTogether, type Workload } from "../../manifests/inventory.js";
import { hasReplicas, podsIn, replicasOf } from "../../manifests/relations.js";
import { within } from "../../scenario/place.js";
import { containersOf, eachServing, eachWorkload, type Rule } from "./rule.js";

const SURGE_FIRST = "strategy: { type: RollingUpdate, rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } }";

export const noReadinessProbe: Rule = {
  severity: "warning",
  reason:
    "A pod with no probe is Ready as soon as it starts, so it gets requests, and an old pod is stopped, before it listens.",
  check: eachServing((workload) => {
    if (containersOf(workload).some(({ container }) => container.readinessProbe)) return [];
    const place = within(workload.podPlace, "spec", "containers");
    return [
      {
        place,
        message: "No container has a readiness probe.",
        fix: "readinessProbe: { httpGet: { path: PATH, port: PORT } }",
      },
    ];
  }),
};

export const singleReplica: Rule = {
  severity: "warning",
  reason: "A drain or a lost node leaves one replica's Service with no pod, until another has started.",
  check: eachServing((workload, inventory) => {
    const replicas = replicasOf(workload, inventory);
    if (!hasReplicas(workload) || (replicas && replicas.least !== 1)) return [];
    const place = within(workload.place, "spec", "replicas");
    if (!replicas) {
      return [
        {
          place,
          severity: "info",
          message: "replicas is left out, which means 1 unless something scales it.",
          fix: "replicas: 2",
        },
      ];
    }
    return replicas.most === 1 && workload.spec.replicas === 1
      ? [{ place, message: "replicas is 1.", fix: "replicas: 2" }]
      : [
          {
            place,
            severity: workload.spec.replicas === 1 ? "warning" : "info",
            message: "Its autoscaler can go down to 1.",
            fix: "minReplicas: 2",
          },
        ];
  }),
};

export const downtimeStrategy: Rule = {
  severity: "warning",
  reason: "A rollout that may stop every replica at once leaves the Service with no pod.",
  check: eachServing((workload, inventory) => {
    const isDeployment = workload.kind === "Deployment";
    const key = isDeployment ? "strategy" : "updateStrategy";
    const { type, rollingUpdate } = workload.spec[key] ?? {};
    const place = within(workload.place, "spec", key);
    if (isDeployment && type === "Recreate") return [{ place, message: "Its strategy is Recreate.", fix: SURGE_FIRST }];

    const amount = rollingUpdate?.maxUnavailable;
    // A DaemonSet has as many as there are nodes, so only a percentage can be known to be all of them.
    const least = workload.kind === "DaemonSet" ? 1_000_000 : (replicasOf(workload, inventory)?.least ?? 1);
    if (
      !amount ||
      type === "OnDelete" ||
      least === 0 ||
      podsIn(amount, least, isDeployment ? Math.floor : Math.ceil) < least
    )
      return [];
    // A StatefulSet cannot surge, and one replica has a rule of its own.
    if (workload.kind === "StatefulSet" && least === 1) return [];
    return [
      {
        place: within(place, "rollingUpdate", "maxUnavailable"),
        message: `maxUnavailable is ${amount}, which is all of its replicas.`,
        fix: isDeployment ? SURGE_FIRST : "updateStrategy: { rollingUpdate: { maxUnavailable: 1 } }",
      },
    ];
  }),
};

function surges({ kind, spec: { strategy } }: Workload): boolean {
  return (
    kind === "Deployment" &&
    strategy?.type !== "Recreate" &&
    podsIn(strategy?.rollingUpdate?.maxSurge ?? "25%", 1, Math.ceil) > 0
  );
}

export const rwoRollingUpdate: Rule = {
  severity: "warning",
  reason:
    "A new pod on another node cannot attach the volume while the old one has it, and the old one waits for the new.",
  check: eachWorkload((workload, { claims }) =>
    (surges(workload) ? (workload.pod.spec.volumes ?? []) : []).flatMap(({ persistentVolumeClaim }, index) => {
      const claim = claims.find(
        (other) => other.name === persistentVolumeClaim?.claimName && areTogether(other, workload),
      );
      const modes = claim?.spec.accessModes ?? [];
      if (modes.length === 0 || !modes.every((mode) => mode.startsWith("ReadWriteOnce"))) return [];
      return {
        place: within(workload.podPlace, "spec", "volumes", index),
        message: `It surges, and its claim ${claim?.name} is ${modes.join(" and ")}.`,
        fix: "Use a StatefulSet or a ReadWriteMany claim, or accept the downtime: strategy: { type: Recreate }",
      };
    }),
  ),
};
