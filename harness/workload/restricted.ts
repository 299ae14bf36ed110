import type { V1PodSpec, V1SecurityContext } from "@kubernetes/client-node";

/** Our pods meet the `restricted` Pod Security level, and get nothing from the cluster that they do not use. */
export const RESTRICTED_POD: Partial<V1PodSpec> = {
  automountServiceAccountToken: false,
  enableServiceLinks: false,
  securityContext: {
    runAsNonRoot: true,
    runAsUser: 1000,
    runAsGroup: 1000,
    seccompProfile: { type: "RuntimeDefault" },
  },
};

export const RESTRICTED_CONTAINER: V1SecurityContext = {
  allowPrivilegeEscalation: false,
  capabilities: { drop: ["ALL"] },
};
