import type { V1ObjectMeta } from "@kubernetes/client-node";
import { describeApiError, type Api } from "../../kube/api.js";

const ENFORCE = "pod-security.kubernetes.io/enforce";
/** From the loosest on. */
const LEVELS = ["baseline", "restricted"];

/**
 * Creates a namespace. The shipped roles, like many a cluster's own policy, refuse one that enforces no Pod Security level,
 * and it then gets the loosest that is allowed. It is not set unasked, since it would replace the cluster's default.
 */
export async function createAtAllowedLevel({ core }: Api, metadata: V1ObjectMeta): Promise<void> {
  const stricter = LEVELS.slice(LEVELS.indexOf(metadata.labels?.[ENFORCE] ?? "") + 1);
  let { labels } = metadata;
  for (;;) {
    try {
      return void (await core.createNamespace({ body: { metadata: { ...metadata, labels } } }));
    } catch (error) {
      const level = stricter.shift();
      if (level === undefined || !describeApiError(error)?.includes(ENFORCE)) throw error;
      labels = { ...labels, [ENFORCE]: level };
    }
  }
}
