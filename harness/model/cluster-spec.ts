export const PROXY_MODES = ["iptables", "nftables"] as const;
export type ProxyMode = (typeof PROXY_MODES)[number];

export const DEFAULT_WORKERS = 2;
export const DEFAULT_SHUTDOWN_GRACE_SECONDS = 20;

/**
 * What scenarios and flags ask of the cluster. A new cluster has the default for whatever is left out, and a
 * running one may have any value for it. It is stored in `record/run.json`.
 */
export interface ClusterSpec {
  /** Such as `1.34.3`. */
  kubernetes?: string;
  proxyMode?: ProxyMode;
  workers?: number;
  /** The kubelet's `shutdownGracePeriod`: the whole budget of a graceful node shutdown. */
  shutdownGraceSeconds?: number;
  /** Its `shutdownGracePeriodCriticalPods`: the last part of that budget. */
  shutdownGraceCriticalSeconds?: number;
  /** The content of the user's own kind configuration. */
  kindConfig?: Record<string, unknown>;
  /** Shell commands, run in order in `folder` once the API server answers, before the nodes must be Ready. */
  setup?: { command: string; folder: string }[];
}
