/** The paths by which requests reach the pods. Other code asks what a path does, and never compares its name. */
export const PATHS = {
  service: { isSelectable: true, sentFrom: "probe", proxy: "none", routing: "kube-proxy" },
  proxy: { isSelectable: true, sentFrom: "probe", proxy: "nginx", routing: "kube-proxy" },
  ingress: {
    isSelectable: true,
    sentFrom: "probe",
    proxy: "nginx",
    routing: "endpoints",
    whyNotKeptAlive:
      "nginx keeps no connections to pods that are picked for each request; use proxy or service for kept-alive connections",
  },
  url: { isSelectable: false, sentFrom: "host", proxy: "unknown", routing: "unknown" },
  pod: { isSelectable: false, sentFrom: "probe", proxy: "none", routing: "each-pod" },
} as const satisfies Record<string, Path>;

export interface Path {
  /** Whether scenarios and `--via` may name it. drainlab adds the others itself. */
  isSelectable: boolean;
  /** The probe's pod in the cluster, or the machine that runs drainlab. */
  sentFrom: "probe" | "host";
  /**
   * What stands between the sender and the pod, and so can answer in the pod's place.
   * - `nginx`: the probe's own. Its log joins the record.
   * - `unknown`: the user's own load balancer, which leaves no log.
   */
  proxy: "none" | "nginx" | "unknown";
  /**
   * What picks the pod for a request.
   * - `kube-proxy`: the request goes to the Service's address. conntrack shows which pod it reached.
   * - `endpoints`: the probe picks a ready endpoint, as an ingress controller does. A lag can be injected.
   * - `each-pod`: the probe connects to every pod, to have a request in flight when the pod stops.
   */
  routing: "kube-proxy" | "endpoints" | "each-pod" | "unknown";
  /** Left out, its connections may be kept alive. */
  whyNotKeptAlive?: string;
}

export type Via = keyof typeof PATHS;
export type SelectableVia = { [V in Via]: (typeof PATHS)[V]["isSelectable"] extends true ? V : never }[Via];

export const VIAS = (Object.keys(PATHS) as Via[]).filter((via): via is SelectableVia => PATHS[via].isSelectable);

export const pathOf = (stream: { via: Via } | undefined): Path | undefined => stream && PATHS[stream.via];
