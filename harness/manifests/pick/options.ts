import type { Destination } from "../egress/destinations.js";

/** What the user has said about their manifests, with flags or under a scenario's `workload`. */
export interface WorkloadOptions {
  manifests: string[];
  with: string[];
  name?: string;
  service?: string;
  port?: string;
  /** `KIND` or `KIND/NAME`. */
  include: string[];
  exclude: string[];
  /** Reports a problem, against the flag or the key that would mend it. */
  blame(key: Exclude<keyof WorkloadOptions, "blame">, message: string): undefined;
}

/** Says how an object differs in the copy, in words that follow "In the copy it". */
export type Tell = (change: string) => void;

/** The cluster that a copy is for. */
export interface TargetCluster {
  /** Otherwise it is the user's, and shared. */
  isOwn: boolean;
  keepsResourceRequests: boolean;
  /** What `--allow-egress` opens there. */
  egress: Destination[];
}
