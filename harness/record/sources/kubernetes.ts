/** What the API server and the nodes' container runtimes reported. */
import { z } from "zod";
import { flag, number, text, timeMs, type EntryOf } from "./fields.js";

const containerState = z.object({
  name: text,
  restarts: number,
  exit: z.object({ code: number, reason: text, finishedAt: text }).optional(),
});
export type ContainerState = z.infer<typeof containerState>;

/** A container's preStop hook. `kind` is its action, such as `exec`. `isSidecar` is set for a native sidecar. */
const podHook = z.object({ container: text, kind: text, isSidecar: flag });
export type PodHook = z.infer<typeof podHook>;

const endpoint = z.object({ pod: text.optional(), address: text, ready: flag, serving: flag, terminating: flag });
export type Endpoint = z.infer<typeof endpoint>;

/** The runtime reports each process that the kubelet runs in a container, such as an `exec` hook. */
const exec = z.object({ pod: text, container: text, exec: text, runtimeAtMs: timeMs, code: number.optional() });

export const KUBERNETES_ENTRIES = {
  pod: z.object({
    pod: text,
    name: text,
    node: text.optional(),
    address: text.optional(),
    ready: flag,
    deleting: flag,
    gone: flag,
    graceSeconds: number.optional(),
    phase: text.optional(),
    /** `status.reason` and `status.message`. */
    reason: text.optional(),
    message: text.optional(),
    /** `deletionTimestamp`, which is the end of the grace period, to the second. */
    deadline: text.optional(),
    finalizers: z.array(text).optional(),
    priority: number.optional(),
    /** The kind of the pod's first preStop hook, such as `exec`. */
    hook: text.optional(),
    /** All of its preStop hooks, if it has any. Records of the first release have only `hook`. */
    hooks: z.array(podHook).optional(),
    /** A hash of its grace period, hooks and commands. It shows whether an update changed any of them. */
    stopsBy: text.optional(),
    /** Its controller's hash of the template that it was made from. It tells the versions of an upgrade apart. */
    revision: text.optional(),
    containers: z.array(containerState),
  }),
  endpoints: z.object({ endpoints: z.array(endpoint) }),
  event: z.object({ object: text, reason: text, message: text }),
  /** An event from before the recording began. It had occurred `count` times, most recently `ageMs` ago. */
  "earlier-event": z.object({ object: text, reason: text, count: number, ageMs: number }),
  /** `status` and `message` are those of the Ready condition. `taints` holds the key of each taint. */
  node: z.object({
    name: text,
    ready: flag,
    status: text.optional(),
    message: text.optional(),
    unschedulable: flag.optional(),
    taints: z.array(text).optional(),
  }),
  /** The runtime knows of exits that the API never shows. `exitedAtMs` is by the cluster's clock. */
  "container-exit": z.object({ pod: text, container: text, code: number, exitedAtMs: timeMs }),
  "exec-started": exec,
  "exec-ended": exec,
};
export type KubernetesEntry = EntryOf<typeof KUBERNETES_ENTRIES>;
