import type { LaterStep, WaitingOn } from "../model/explanation.js";
import { LIST_SHIMS, type Commands } from "./commands.js";
import type { Facts } from "./facts.js";
import { needsKubelet } from "./layers.js";

export interface Advice {
  why: string;
  next: string;
  later?: LaterStep[];
}

type Adviser = (facts: Facts, commands: Commands) => Advice;

const JOB_TRACKING = "batch.kubernetes.io/job-tracking";
const REMOVED_BY = new Map([
  [JOB_TRACKING, "the Job controller"],
  ["foregroundDeletion", "the garbage collector"],
  ["orphan", "the garbage collector"],
]);

const readKubeletLog = ({ nodeName }: Facts, { kubeletLog }: Commands): LaterStep => ({
  when: `On ${nodeName}, for what the kubelet is trying`,
  command: kubeletLog,
});

const grace: Adviser = ({ hasEnded, atMs, deadlineMs }, { watchPod }) => ({
  why: hasEnded
    ? "It is not stuck: its containers have ended, and the kubelet is cleaning up."
    : deadlineMs > atMs
      ? "It is not stuck: its containers have until the deadline to stop, and are killed then."
      : "It is not stuck yet: the kubelet needs a little longer than the deadline to stop containers and report it.",
  next: watchPod,
});

const finalizer: Adviser = ({ pod, finalizers, hasEnded, nodeState }, commands) => {
  const job = pod.metadata?.ownerReferences?.find(({ kind }) => kind === "Job");
  const duties = finalizers.map((name) => `${REMOVED_BY.get(name) ?? "its controller"} removes ${name}`);
  const isStopped = hasEnded || nodeState === "none";
  // Each removal moves the later ones up, so only one command can be right at a time.
  const [first = ""] = finalizers;
  return {
    why: `The object stays until ${duties.join(", and ")}. See whether that is running, and what its log says.`,
    next: job && first === JOB_TRACKING ? commands.describeJob(job.name) : commands.findManagers,
    later: [
      {
        when: `Only if the controller of ${first} is gone for good${isStopped ? "" : ", no container runs,"} and its cleanup is done`,
        command: commands.removeFinalizer(first),
      },
    ],
  };
};

const node: Adviser = (facts, commands) => {
  const { nodeName, nodeState } = facts;
  const collector = "the pod garbage collector in kube-controller-manager should delete the pod within about a minute";
  if (nodeState === "gone") return { why: `Node ${nodeName} is gone, so ${collector}.`, next: commands.getNode };
  if (nodeState === "out-of-service")
    return { why: `Node ${nodeName} is marked out of service, so ${collector}.`, next: commands.watchPod };
  if (nodeState !== "silent")
    return {
      why: `The kubelet on ${nodeName} reports that the node is not ready, and has not finished with the pod.`,
      next: commands.describeNode,
      later: [readKubeletLog(facts, commands)],
    };
  return {
    why:
      `The kubelet on ${nodeName} is silent, and only it can confirm that the pod has stopped. ` +
      "The pod stays, whatever its deadline, until the node returns, is deleted or is marked out of service.",
    next: commands.describeNode,
    later: [{ when: "Only once you know that the machine is off", command: commands.taintNode }],
  };
};

const runtime: Adviser = (facts, commands) => {
  const { nodeName, nodeState, running } = facts;
  const isDown = nodeState === "runtime-down";
  return {
    why: isDown
      ? `The kubelet on ${nodeName} reports that its container runtime is not healthy, so it cannot stop the pod.`
      : running.length > 0
        ? `Its containers should have been killed at the deadline, and the runtime on ${nodeName} has not done so.`
        : `No container runs, but ${nodeName} has not finished tearing down the pod's sandbox, network or volumes.`,
    next: isDown ? commands.describeNode : commands.describePod,
    later: [
      readKubeletLog(facts, commands),
      running.length > 0 || isDown
        ? { when: "There too, for a process in state T (stopped) or D (stuck in the kernel)", command: LIST_SHIMS }
        : { when: "There too, for volumes that are still mounted", command: commands.listMounts },
    ],
  };
};

const unknown: Adviser = (facts, commands) => {
  if (!needsKubelet(facts))
    return {
      why: "Nothing in the object holds it, so the API server should have removed it. See whether it is still there.",
      next: commands.getPod,
    };
  if (facts.nodeState === "unread")
    return {
      why: "It is past its deadline. Without its node, a dead node and a stuck runtime look the same.",
      next: commands.getNode,
    };
  return {
    why: `The kubelet on ${facts.nodeName} should have replaced this mirror pod, and has not.`,
    next: commands.describePod,
    later: [readKubeletLog(facts, commands)],
  };
};

const nothing: Adviser = (_, { getPod }) => ({ why: "Nothing holds it: it is about to go.", next: getPod });

export const ADVISERS: Record<WaitingOn, Adviser> = { grace, finalizer, node, runtime, unknown, nothing };
