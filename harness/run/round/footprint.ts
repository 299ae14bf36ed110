import type { V1Container, V1PodSpec } from "@kubernetes/client-node";
import { objectsOf } from "../../manifests/copy/copy.js";
import { restartsGateway, stepsOf, stopsNode } from "../../model/disruptions.js";
import { startsTraefik } from "../../model/gateway.js";
import { podSpecOf, valueAt, type KubeObject } from "../../model/kubernetes/objects.js";
import { sumOfFootprints, type Footprint } from "../../model/room.js";
import { hasClient } from "../../model/streams.js";
import { APP, SIDECAR, type Trial } from "../../model/trial.js";
import { largerSettings } from "../../model/versions.js";
import { copiesIn, type TrialInput } from "../../plan/inputs.js";
import { needsTap } from "../../scenario/requests.js";
import { containersInPatches } from "./users-images.js";

/** A claim starts up to three pods, and follows the log of each. */
export const CLAIM_FOOTPRINT: Footprint = { containers: 7, followedLogs: 3 };

/** An init container ends before the others start, unless it is a sidecar. The sandbox adds one. */
function containersPerPod(pod: V1PodSpec | undefined): number {
  const sidecars = pod?.initContainers?.filter(({ restartPolicy }: V1Container) => restartPolicy === "Always") ?? [];
  return 1 + (pod?.containers.length ?? 0) + sidecars.length;
}

function containersOf(object: KubeObject, workers: number): number {
  const pod = podSpecOf(object);
  if (!pod || !["Deployment", "StatefulSet", "ReplicaSet", "DaemonSet", "Pod", "Job"].includes(object.kind)) return 0;
  const pods = object.kind === "DaemonSet" ? workers : Number(valueAt(object, "spec", "replicas") ?? 1);
  return pods * containersPerPod(pod);
}

function footprintOfGateway({ traffic, disruption }: Trial, input: TrialInput | undefined): Footprint {
  const pods = !startsTraefik(traffic) ? 0 : restartsGateway(disruption) ? 2 : 1;
  const programs = needsTap(input?.requests ?? [], traffic.streams) ? 2 : 1;
  return { containers: pods * (1 + programs), followedLogs: pods * programs };
}

/** The sample worker also has a Redis. */
function footprintOfClient({ traffic, app }: Trial): Footprint {
  const clients = hasClient(traffic) ? 1 : 0;
  return { containers: 2 * clients + (app === "worker" ? 2 : 0), followedLogs: clients };
}

/** The most that a trial runs at one time, which is when its old pods still run beside their replacements. */
export const footprintOf = (trial: Trial, input: TrialInput | undefined, workers: number): Footprint =>
  sumOfFootprints([
    footprintOfWorkload(trial, input, workers),
    footprintOfGateway(trial, input),
    footprintOfClient(trial),
  ]);

function footprintOfWorkload(trial: Trial, input: TrialInput | undefined, workers: number): Footprint {
  // The pods of a live Service are running already, and what changes them is not known.
  if (input?.kind === "live") return { containers: 0, followedLogs: 0 };
  const { replicas, sidecar } = largerSettings(trial);
  // One pod is on the disrupted node. To get it there, all the others may have to move.
  const isOfNode = stepsOf(trial.disruption).every((step) => step === "drain" || stopsNode(step));
  const pods = replicas + (isOfNode ? Math.max(1, replicas - 1) : replicas);
  if (input) {
    // In an upgrade, the other workloads of both versions can run at once too.
    const copies = copiesIn(input);
    const others = copies.flatMap((copy) => objectsOf(copy).filter((object) => object !== copy.workload));
    const perPod = Math.max(...copies.map(({ workload }) => containersPerPod(podSpecOf(workload))));
    const beside = others.reduce((sum, object) => sum + containersOf(object, workers), 0);
    return { containers: pods * perPod + beside, followedLogs: 0 };
  }
  const names = new Set([APP, ...(sidecar ? [SIDECAR] : []), ...containersInPatches(trial).map(({ name }) => name)]);
  return { containers: pods * (1 + names.size), followedLogs: isOfNode ? 1 : replicas };
}
