/** Runs the user's manifests as they are, and with the changes that manifests can make. */
import { LIMITS } from "../../input/limits.js";
import { startOf } from "../../manifests/lint/containers/running.js";
import { changedLists, withExec } from "../../manifests/start-words.js";
import { findingOf, needsGrace, needsSleep, REGISTER_MARGIN_SECONDS } from "../answer/fixes.js";
import { registerSecondsOf } from "../answer/measures.js";
import type { Deployed } from "../objects/deployed.js";
import { inContainer, lagOf, NODE_LOSS, clamped, type Change, type Plan, type Target } from "./plan.js";

/** More pods would show nothing more. With four, a share of 25% is still one pod. */
const MOST_REPLICAS = 4;
export const SLOW_PATH = "/YOUR-SLOW-PATH";

/** Where the manifests are, as seen from the scenario's folder. */
export interface Manifests {
  paths: string[];
  values: string[];
  /** Whether a text can be written to the scenario, which is for sharing. */
  hasNoSecret(this: void, text: string): boolean;
}

/** The container's start with `exec` before the last command of its script, if that can be done for sure. */
function startWithExec({ container }: Deployed, { hasNoSecret }: Manifests): object | undefined {
  const before = startOf(container);
  const after = withExec(before);
  const lists = after && changedLists(before, container.command?.length ?? 0, after);
  return lists && hasNoSecret(Object.values(lists).flat().join(" ")) ? lists : undefined;
}

type Step = Change & { does?: string; left?: string };

function stepsOf(target: Target, deployed: Deployed, manifests: Manifests): (Step | false)[] {
  const { countOf, sleepSeconds, graceSeconds } = target;
  const { container, port, hookOnlyWaits, waitsForNew, replicas, workload } = deployed;
  const patch = (fields: object): object[] => [inContainer({ name: container.name, ...fields })];
  const shell = findingOf(target, "shell-as-pid1");
  const start =
    shell?.fix === "Put exec before the script's last command." ? startWithExec(deployed, manifests) : undefined;
  const wasEmpty = target.cause === "no-ready-endpoint";
  const minReadySeconds = registerSecondsOf(target) + REGISTER_MARGIN_SECONDS;
  const rolling = { type: "RollingUpdate", rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } };
  return [
    needsSleep(target) &&
      (hookOnlyWaits
        ? { set: { preStop: { sleep: `${sleepSeconds}s` } }, does: `a hook that waits ${sleepSeconds} s` }
        : { left: `have your preStop hook wait ${sleepSeconds} s before it does anything else` }),
    needsGrace(target) && { set: { grace: `${graceSeconds}s` }, does: `a grace period of ${graceSeconds} s` },
    shell !== undefined &&
      (start
        ? { patches: patch(start), does: "exec before the server's command" }
        : { left: "make the server PID 1, as drainlab lint says" }),
    countOf("not-listening-yet") > 0 &&
      (port && !container.readinessProbe
        ? {
            patches: patch({ readinessProbe: { tcpSocket: { port: Number(port) || port }, periodSeconds: 2 } }),
            does: "a readiness probe",
          }
        : { left: "give it a readiness probe on the port that serves the requests" }),
    wasEmpty &&
      !waitsForNew &&
      workload.kind === "Deployment" && { patches: [{ spec: { strategy: rolling } }], does: "maxUnavailable: 0" },
    wasEmpty &&
      replicas < 2 &&
      workload.kind !== "DaemonSet" && {
        set: { replicas: 2, budget: { minAvailable: 1 } },
        does: "two replicas and a PodDisruptionBudget",
      },
    target.cause === "not-registered-yet" && {
      patches: [{ spec: { minReadySeconds } }],
      does: `minReadySeconds: ${minReadySeconds}`,
    },
    countOf("cut-in-flight") > countOf("killed") &&
      !start && { left: "have the server finish its requests after SIGTERM, which no manifest can do" },
  ];
}

export function ownPlanOf(target: Target, deployed: Deployed, manifests: Manifests): Plan {
  const { cause, slowSeconds } = target;
  const steps = stepsOf(target, deployed, manifests).filter((it) => it !== false);
  const [done, left] = [steps.flatMap(({ does }) => does ?? []), steps.flatMap(({ left }) => left ?? [])];
  const needsSlow = cause === "cut-in-flight" || cause === "killed";
  const list = new Intl.ListFormat("en-GB");
  const fixed = {
    set: Object.assign({}, ...steps.map(({ set }) => set)) as Change["set"],
    patches: steps.flatMap(({ patches = [] }) => patches),
  };
  const isNodeLoss = cause === "node-unreachable";
  return {
    workload: {
      manifests: manifests.paths,
      ...(manifests.values.length > 0 && { values: manifests.values }),
      name: deployed.shownName,
    },
    traffic:
      cause === "not-registered-yet"
        ? { registerLag: lagOf(Math.max(registerSecondsOf(target), target.routeLagSeconds + 2)) }
        : {},
    // A rollout that waits for its new pods cannot have left the Service empty.
    disruptions: cause === "no-ready-endpoint" && deployed.waitsForNew ? ["drain"] : undefined,
    defaults: deployed.replicas > MOST_REPLICAS ? { replicas: MOST_REPLICAS } : undefined,
    broken: isNodeLoss ? NODE_LOSS.broken : {},
    fixed: { ...fixed, ...(isNodeLoss && NODE_LOSS.fixed) },
    notes: [
      ...(done.length > 0 ? [`The variant "fixed" has ${list.format(done)}.`] : []),
      ...(left.length > 0 ? [`For "fixed" to pass, you must also ${list.format(left)}.`] : []),
      ...(needsSlow
        ? [
            `Only a request in flight can be cut. In place of ${SLOW_PATH}, name one that takes about ${clamped(slowSeconds, { min: 1, max: LIMITS.slowRequestSeconds })} s.`,
          ]
        : []),
    ],
    flags: needsSlow ? ["--slow-path", SLOW_PATH] : [],
  };
}
