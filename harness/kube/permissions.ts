import type { V1SelfSubjectAccessReview } from "@kubernetes/client-node";
import pLimit from "p-limit";
import { EnvironmentError } from "../basics/errors.js";
import { packageFile } from "../basics/package-files.js";
import { groupBy } from "../basics/tally.js";
import type { Api } from "./api.js";
import { requestJson } from "./raw-api.js";

/** The shipped file, under `rbac/`, that grants a permission. */
type Role = "watch" | "verify" | "upgrade" | "gateway" | "drain";

export interface Permission {
  verb: string;
  /** As kubectl writes it: `pods`, `pods/portforward`, `deployments.apps`. */
  resource: string;
  /** Left out for a cluster-scoped resource, and for all namespaces. */
  namespace?: string;
  /** Set where the permission is needed for only one object. */
  name?: string;
  role: Role | undefined;
}

export function permissionsTo(
  role: Role | undefined,
  verbs: string,
  resources: string[],
  namespace?: string,
): Permission[] {
  return resources.flatMap((resource) => verbs.split(" ").map((verb) => ({ verb, resource, namespace, role })));
}

async function isAllowed(api: Api, permission: Permission, signal: AbortSignal): Promise<boolean> {
  const { verb, resource, namespace, name } = permission;
  const [whole = "", subresource] = resource.split("/");
  const [plural, ...group] = whole.split(".");
  const resourceAttributes = { verb, namespace, name, resource: plural, subresource, group: group.join(".") };
  const body = JSON.stringify({ spec: { resourceAttributes } });
  const path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";
  const { status } = await requestJson<V1SelfSubjectAccessReview>(api, path, { method: "POST", body, signal });
  return status?.allowed ?? false;
}

/** @throws EnvironmentError with all that are missing, and the files that grant them. */
export async function checkPermissions(api: Api, needed: Permission[], signal: AbortSignal): Promise<void> {
  const distinct = [...new Map(needed.map((it) => [`${it.verb} ${it.resource} ${it.namespace}`, it])).values()];
  const limit = pLimit(8);
  const answers = await Promise.all(distinct.map((permission) => limit(() => isAllowed(api, permission, signal))));
  const missing = distinct.filter((_, index) => !answers[index]);
  if (missing.length === 0) return;
  const byPlace = groupBy(missing, ({ resource, namespace }) => `${resource}${namespace ? ` in ${namespace}` : ""}`);
  const lines = [...byPlace].map(([what, own]) => `  ${own.map(({ verb }) => verb).join(", ")} ${what}`);
  const roles = new Set(missing.flatMap(({ role }) => role ?? []));
  const files = [...roles].map((role) => packageFile("rbac", `${role}.yaml`));
  throw new EnvironmentError(
    [
      "Nothing was changed: this context lacks these permissions.",
      ...lines,
      ...(files.length > 0 ? [`An administrator can grant them with the roles in ${files.join(" and ")}.`] : []),
      ...(missing.some(({ role }) => !role) ? ["--exclude KIND leaves a kind out of the copy."] : []),
    ].join("\n"),
  );
}
