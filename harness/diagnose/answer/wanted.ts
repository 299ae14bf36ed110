/** The evidence that would settle what this input cannot. */
import { quote } from "shell-quote";
import type { LogSummary, Wanted } from "../../model/incident.js";
import { REASONS, type Reason } from "../causes/reasons.js";
import type { Given, Service } from "../service.js";
import type { Group } from "./groups.js";

const IN_EITHER_CASE: Reason[] = [REASONS.cutOrKilled, REASONS.closedOrCut, REASONS.behindOneAddress];

function namespaceFlags(service: Service | undefined): string {
  const namespace = service?.known[0]?.namespace ?? service?.deployed?.workload.metadata.namespace;
  return namespace && /^[a-z0-9][a-z0-9-]*$/.test(namespace) ? quote(["-n", namespace]) : "-A";
}

export function wantedFor(groups: Group[], services: Service[], given: Given, { formats }: LogSummary): Wanted[] {
  const having = (...reasons: Reason[]): Service[] =>
    groups.filter(({ reason }) => reasons.includes(reason)).map((it) => it.measures.service);
  const lost = groups.filter(({ reason }) => reason.belongsTo !== "neither").map(({ measures }) => measures.service);
  const where = namespaceFlags(lost[0] ?? groups[0]?.measures.service ?? services[0]);
  const undecided = having(...IN_EITHER_CASE);
  const lacksDeletion = ({ pods }: Service): boolean => pods.some(({ stopped, deleted }) => stopped && !deleted);
  const needsDeletions = [...lost, ...having(REASONS.rejectedOrFailing)].some(lacksDeletion);
  const ofPods = [
    ...(undecided.length > 0 ? ["whether a pod exited by itself or got SIGKILL"] : []),
    ...(having(REASONS.noPodOrNotRegistered).length > 0 ? ["whether a new pod was ready"] : []),
    ...(having(REASONS.cameBack, REASONS.stayedDown).length > 0 ? ["whether a container crashed"] : []),
  ];
  const wanted: (Wanted | false)[] = [
    needsDeletions && {
      settles: `The time of each pod's deletion gives the route lag${undecided.length > 0 ? ", and with the grace period it shows a SIGKILL" : ""}.`,
      how: `Kubernetes keeps events for only an hour. ${given.known ? "Next time, save them sooner" : "Save them within that time, and give them with --events"}`,
      command: `kubectl get events ${where} -o json > events.json`,
    },
    undecided.some(({ deployed }) => !deployed) && {
      settles: "The grace period tells cut-in-flight from killed.",
      how:
        given.deployed.length > 0
          ? "Name the workload with --workload, and its service with --service"
          : "Give the manifests that ran at the time with -f, or save those that run now",
      command:
        given.deployed.length > 0
          ? null
          : `kubectl get deployments,statefulsets,services ${where} -o yaml > manifests.yaml`,
    },
    ofPods.length > 0 && {
      settles: `The pods' own states show ${ofPods.join(", and ")}.`,
      how: "A deleted pod leaves no state behind. Let this run through the next rollout, and give its file with --pods",
      command: `kubectl get pods ${where} --watch -o json > pods.json`,
    },
    having(REASONS.closedOrCut).length > 0 &&
      formats.some((it) => it.endsWith("nginx")) && {
        settles: "The time that nginx took to connect tells a refused request from a cut one.",
        how: "Add $msec and $upstream_connect_time to the log's format, and give that format with --log-format",
        command: null,
      },
    having(REASONS.sidecarAtOnce, REASONS.sidecarLater, REASONS.sidecarAtStart).length > 0 && {
      settles: "The sidecar's own log shows whose 503 it was.",
      how: "Follow it through the next rollout. Its inbound lines have UF for a refusal, UC for a cut, and - for the app's answer",
      command: `kubectl logs ${where.replace("-A", "-n NAMESPACE")} -l app=NAME -c istio-proxy --prefix --follow`,
    },
    having(REASONS.closedOrNodeLost).length > 0 && {
      settles: "The nodes' events show whether a node was lost.",
      how: "Save them within the hour, and give them with --events",
      command: "kubectl get events -A -o json > events.json",
    },
    having(REASONS.behindOneAddress).length > 0 && {
      settles: "Each pod's own address in the log would give the causes and the route lag.",
      how: "Have the gateway send straight to the pods, as an ALB does with target-type: ip",
      command: null,
    },
    having(REASONS.logEnds).length > 0 && {
      settles: "What came next shows whether those pods stopped.",
      how: "Give the log of the following minutes too",
      command: null,
    },
  ];
  return wanted.filter((it) => it !== false);
}
