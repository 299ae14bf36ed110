import { CLAIMS } from "../../scenarios/claims/table.js";
import { isKindCluster, type Cluster } from "../cluster/cluster.js";
import type { Context } from "../cluster/host/context.js";
import type { PodImages } from "../cluster/images.js";
import { startsTraefik } from "../model/gateway.js";
import type { Plan } from "../plan/plan.js";
import { loadImage } from "../provision/images/load.js";
import { provideUsersImages } from "../provision/images/provide.js";
import { provideK6Image } from "../provision/node-image/k6-image.js";
import { usersImagesOf } from "./round/users-images.js";

export interface ImageOptions {
  /** The user's choices in place of drainlab's own images. */
  images: Partial<PodImages>;
  k6Binary: string | undefined;
}

/** Runs before any round, since a build or a pull would load the machine. Returns the cluster with its pod images. */
export async function provideImages(
  cluster: Cluster,
  { trials, claims, inputs }: Pick<Plan, "trials" | "claims" | "inputs">,
  options: ImageOptions,
  context: Context,
): Promise<Cluster> {
  const podImages = { ...cluster.podImages, ...options.images };
  if (!isKindCluster(cluster)) return { ...cluster, podImages };
  const usesTraefik = trials.some(({ traffic }) => startsTraefik(traffic));
  const onDemand = [
    ...(usesTraefik && !options.images.traefik ? (["traefik"] as const) : []),
    ...trials.flatMap(({ app }) => (app === "aspnet" ? app : app === "worker" ? "redis" : [])),
    ...CLAIMS.flatMap(({ id, images = [] }) => (claims?.includes(id) ? images : [])),
  ];
  for (const image of new Set(onDemand)) await cluster.image.provideOnDemand(image, cluster, context);
  for (const image of new Set(inputs.load)) {
    context.note(`Loading ${image}`);
    await loadImage(cluster.state, image, context);
  }

  const usesK6 = inputs.k6Script !== undefined || trials.some(({ traffic }) => traffic.engine === "k6");
  const chosen = Object.values({ ...options.images, ...(!usesK6 && { k6: undefined }) });
  const ofUser = [
    ...chosen.flatMap((reference) => (reference ? { reference, hasPullSecret: false } : [])),
    ...trials.flatMap((trial) => usersImagesOf(trial, inputs.ofTrials.get(trial.id))),
  ];
  await provideUsersImages(cluster, ofUser, context);
  if (usesK6 && !options.images.k6) podImages.k6 = await provideK6Image(cluster, options.k6Binary, context);
  return { ...cluster, podImages };
}
