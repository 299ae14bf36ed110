/** Finds the mistakes in a patch that merge with no error, and that only the API server would refuse. */
import { isPlainObject } from "../basics/plain-object.js";
import { podPathOf, podSpecOf, valueAt, type KubeObject } from "../model/kubernetes/objects.js";
import { show, suggest } from "../text/wording.js";

const TOP_KEYS = ["apiVersion", "kind", "metadata", "spec", "status", "template"];
const LIFECYCLE_KEYS = ["preStop", "postStart", "stopSignal"];

/** Null removes a field, and `$` begins a directive. */
function strayKey(map: unknown, known: string[]): string | undefined {
  const entries = Object.entries(isPlainObject(map) ? map : {});
  return entries.find(([key, value]) => value !== null && !key.startsWith("$") && !known.includes(key))?.[0];
}

function mistakeOfContainer(container: Record<string, unknown>, names: string[]): string | undefined {
  const name = String(container.name);
  if (!(names.includes(name) || "image" in container || "$patch" in container))
    return `a patch has the container ${show(container.name)}, which is new and has no image${suggest(name, names)}`;
  const key = strayKey(container.lifecycle, LIFECYCLE_KEYS);
  return key && `a patch has ${show(key)} in a lifecycle${suggest(key, LIFECYCLE_KEYS)}`;
}

export function mistakeInPatch(patch: Record<string, unknown>, target: KubeObject): string | undefined {
  const podPath = podPathOf(target);
  if (!podPath) return undefined;
  const key = strayKey(patch, TOP_KEYS);
  if (key !== undefined) {
    const way = [...podPath, "spec", "containers"].join(".");
    return `a patch begins with ${show(key)}, which a ${target.kind} does not have; give the whole path, such as ${way}`;
  }
  return (["containers", "initContainers"] as const)
    .flatMap((list) => {
      const names = (podSpecOf(target)?.[list] ?? []).map(({ name }) => name);
      const containers = [valueAt(patch, ...podPath, "spec", list)].flat().filter(isPlainObject);
      return containers.map((container) => mistakeOfContainer(container, names));
    })
    .find(Boolean);
}
