import { ignoreMissing, type Api } from "./api.js";
import { requestJson } from "./raw-api.js";

/** Where the objects of a kind live in the API. */
interface ApiResource {
  group: string;
  /** The plural, as RBAC and paths have it. */
  name: string;
  namespaced: boolean;
  /** The path of the collection. A cluster-scoped kind ignores the namespace. */
  pathIn(namespace: string): string;
}

/** Returns undefined if the cluster does not serve that kind. */
export async function findResource(
  api: Api,
  { apiVersion, kind }: { apiVersion: string; kind: string },
  signal: AbortSignal,
): Promise<ApiResource | undefined> {
  const [version, group = ""] = apiVersion.split("/").map(encodeURIComponent).reverse();
  const root = group ? `/apis/${group}/${version}` : `/api/${version}`;
  type Listing = { resources?: { name: string; kind: string; namespaced: boolean }[] };
  const listing = await requestJson<Listing>(api, root, { signal }).catch(ignoreMissing);
  const found = listing?.resources?.find((resource) => resource.kind === kind && !resource.name.includes("/"));
  if (!found) return undefined;
  const { name, namespaced } = found;
  const pathIn = (namespace: string): string => `${root}${namespaced ? `/namespaces/${namespace}` : ""}/${name}`;
  return { group, name, namespaced, pathIn };
}
