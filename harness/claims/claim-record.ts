import type { Endpoint, KubernetesEntry, NodeAction, Stamped } from "../record/entries.js";
import type { Request } from "../record/requests.js";

export type Entry<Type> = Stamped<KubernetesEntry & { type: Type }>;

/** A claim's record, sorted by pod, in the cluster's time. Asking for something that it lacks makes the claim null. */
export interface ClaimRecord {
  /** In the order in which they appeared. */
  pods: PodHistory[];
  pod(name: string): PodHistory;
  /** Every counted request of the claim's stream. */
  traffic(): Request[];
  mark(name: string): { atMs: number; value: string };
  node: { states(): Entry<"node">[]; actedAtMs(action: NodeAction): number };
}

/** The functions give milliseconds since `zeroMs`: the pod's deletion, or else the poweroff. */
export interface PodHistory {
  uid: string;
  name: string;
  states: Entry<"pod">[];
  endpoints: (Endpoint & { atMs: number })[];
  events: Entry<"event">[];
  /** All that it logged as plain text. */
  output(): string[];
  hadRequest: boolean;
  listeningAtMs: number | undefined;
  /** The names of its processes, each time that the steps listed them. */
  processes: { atMs: number; names: string[] }[];
  zeroMs(): number;
  /** The object as the delete left it. The kubelet later changes both its phase and its `deletionTimestamp`. */
  stamp(): { phase: string | undefined; isGone: boolean; deadlineMs: number };
  /** Null if its complete log shows that no SIGTERM came. */
  signalMs(): number | null;
  exit(container?: string): { code: number; ms: number };
  /** Null if its object outlasted the record. */
  goneMs(): number | null;
  /** The one request that the steps sent to it. `closedMs` is for a connection that was left open. */
  request(): { error: string | undefined; endMs: number; closedMs: number | undefined };
}
