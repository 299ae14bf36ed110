import type { V1Container } from "@kubernetes/client-node";
import { objectsOf, type Copy } from "../../manifests/copy/copy.js";
import { mapsIn, podSpecOf, valueAt } from "../../model/kubernetes/objects.js";
import type { Trial } from "../../model/trial.js";
import { copiesIn, type TrialInput } from "../../plan/inputs.js";
import type { UsersImage } from "../../provision/images/provide.js";

const containersIn = (pod: unknown): V1Container[] =>
  ["initContainers", "containers"].flatMap((key) => valueAt(pod, key) ?? []) as V1Container[];

/** The containers that a sample app's patches add or change. */
export const containersInPatches = ({ patches }: Trial): V1Container[] =>
  patches.flatMap((patch) => containersIn(valueAt(patch, "spec", "template", "spec")));

function containersThatRun(copy: Copy): V1Container[] {
  const running = objectsOf(copy).filter(
    (object) => !["CronJob", "PodTemplate"].includes(object.kind) && valueAt(object, "spec", "replicas") !== 0,
  );
  return running.flatMap((object) => containersIn(podSpecOf(object)));
}

/** The images that a trial's pods would pull, other than drainlab's own. */
export function usersImagesOf(trial: Trial, input: TrialInput | undefined): UsersImage[] {
  const copies = copiesIn(input);
  // A ServiceAccount can name the secret too.
  const maps = [...mapsIn([copies.map(objectsOf), trial.patches])];
  const hasPullSecret = maps.some(([{ imagePullSecrets: list }]) => Array.isArray(list) && list.length > 0);
  const client: Partial<V1Container> = { image: input?.kind === "copy" ? input.client?.image : undefined };
  return [...copies.flatMap(containersThatRun), ...containersInPatches(trial), client].flatMap(
    ({ image, imagePullPolicy }) =>
      typeof image === "string" && imagePullPolicy !== "Never" ? { reference: image, hasPullSecret } : [],
  );
}
