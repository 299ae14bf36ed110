import type { V1PodSpec, V1SecurityContext } from "@kubernetes/client-node";
import type { Api } from "../../kube/api.js";
import { findResource } from "../../kube/discovery.js";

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

const OPENSHIFT = { apiVersion: "security.openshift.io/v1", kind: "SecurityContextConstraints" };

/**
 * Call this on each pod of ours before it is created. OpenShift refuses a user id outside the namespace's range, and
 * gives one to a pod that names none. Elsewhere a pod has to name one, since Node's image would run as root.
 */
export async function fitUserTo(api: Api, pod: V1PodSpec | undefined, signal: AbortSignal): Promise<void> {
  if (pod && (await findResource(api, OPENSHIFT, signal)))
    pod.securityContext = { ...pod.securityContext, runAsUser: undefined, runAsGroup: undefined };
}
