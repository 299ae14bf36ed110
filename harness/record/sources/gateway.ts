/** What is known of the Traefik that drainlab started for a trial. `pod` is always one of Traefik's. */
import type { KubernetesEntry } from "./kubernetes.js";

export type GatewayEntry =
  /** A line of its access log. */
  | {
      type: "request";
      pod: string;
      id: string;
      status: number;
      /** The `address:port` that it picked, or "" if it had none. */
      upstream: string;
      /** The status is the app's, and not one that the gateway made up. */
      fromApp: boolean;
      /** It read the request's body, which it does only once it has a connection to write that to. */
      sentBody: boolean;
    }
  /** The tap saw it write the request to a pod. Only a trial with requests that have no body has a tap. */
  | { type: "attempt"; pod: string; id: string }
  | Extract<KubernetesEntry, { type: "pod" }>;
