import { within } from "../../../model/place.js";
import { areTogether } from "../../read/inventory.js";
import { podsIn, replicasOf } from "../../relations.js";
import { claimsOf, isForOneNode, mustRunAlone } from "../own-data.js";
import { strategyOf } from "../strategies.js";
import { meansToHave } from "../stray-fields.js";
import { eachController, isScaled, takesTraffic, type Rule } from "./rule.js";

export const singleReplica: Rule = {
  severity: "warning",
  reason: "A drain or a lost node leaves one replica's Service with no pod, until another has started.",
  check: eachController((workload, inventory) => {
    const replicas = replicasOf(workload, inventory);
    if (!isScaled(workload) || (replicas && replicas.least !== 1) || !takesTraffic(workload, inventory)) return [];
    if (mustRunAlone(workload, inventory)) return [];
    const place = within(workload.place, "spec", "replicas");
    if (!replicas) {
      const message = "replicas is left out, which means 1 unless something scales it.";
      return meansToHave(workload, "replicas") ? [] : [{ place, severity: "info", message, fix: "replicas: 2" }];
    }
    const scaler = inventory.autoscalers.find((other) => {
      const { kind, name } = other.spec.scaleTargetRef;
      return kind === workload.kind && name === workload.name && areTogether(other, workload);
    });
    if (!scaler) return [{ place, message: "replicas is 1.", fix: "replicas: 2" }];
    return [
      {
        place: within(scaler.place, "spec", "minReplicas"),
        severity: workload.spec.replicas === 1 ? "warning" : "info",
        message: "Its autoscaler can go down to 1.",
        fix: replicas.most < 2 ? "minReplicas: 2, and maxReplicas: 2" : "minReplicas: 2",
      },
    ];
  }),
};

export const downtimeStrategy: Rule = {
  severity: "warning",
  reason: "A rollout that may stop every replica at once leaves the Service with no pod.",
  check: eachController((workload, inventory) => {
    const strategy = strategyOf(workload);
    if (!strategy || !takesTraffic(workload, inventory) || mustRunAlone(workload, inventory)) return [];
    const { recreatesAt, unavailable, keepUp: fix } = strategy;
    if (recreatesAt)
      return [{ place: within(workload.place, "spec", ...recreatesAt), message: "Its strategy is Recreate.", fix }];

    // A DaemonSet has as many as there are nodes, so only a percentage can be known to be all of them.
    const least = workload.kind === "DaemonSet" ? 1_000_000 : (replicasOf(workload, inventory)?.least ?? 1);
    // A StatefulSet cannot surge, so one replica is always down. What counts is the two that `single-replica` asks for.
    const pods = workload.kind === "StatefulSet" && least === 1 ? 2 : least;
    if (!unavailable || pods === 0 || podsIn(unavailable.amount, pods, unavailable.round) < pods) return [];
    const message = `maxUnavailable is ${unavailable.amount}, which is all of its replicas.`;
    return [{ place: within(workload.place, "spec", ...unavailable.at), message, fix }];
  }),
};

export const rwoRollingUpdate: Rule = {
  severity: "warning",
  reason:
    "A new pod on another node cannot attach the volume while the old one has it, and the old one waits for the new. Stopping the old one first costs a short downtime.",
  check: eachController((workload, inventory) => {
    const { surges, stopFirst: fix } = strategyOf(workload) ?? {};
    if (!surges || !fix) return [];
    return claimsOf(workload, inventory)
      .filter(isForOneNode)
      .map(({ index, name, modes }) => ({
        place: within(workload.podPlace, "spec", "volumes", index),
        message: `It surges, and its claim ${name} is ${modes.join(" and ")}.`,
        fix,
      }));
  }),
};
