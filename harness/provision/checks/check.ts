/** One thing that a cluster needs of this machine. */
export interface Check {
  name: string;
  /**
   * `lacking` stops a cluster from being created. With `low`, a run is slower or less sure. `risky` can harm the
   * machine. `unknown` shows only when a cluster is created.
   */
  status: "ok" | "low" | "risky" | "unknown" | "lacking";
  found: string;
  /** How to get it, unless it is ok. */
  fix?: string;
}
