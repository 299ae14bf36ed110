import { CLAIMS } from "../../scenarios/claims/table.js";
import { EnvironmentError } from "../basics/errors.js";
import { groupBy } from "../basics/tally.js";
import { isKindCluster, type Cluster } from "../cluster/cluster.js";
import type { Context } from "../cluster/host/context.js";
import { ASPNET_IMAGE, type PodImages } from "../cluster/images.js";
import { startsTraefik } from "../model/gateway.js";
import type { Trial } from "../model/trial.js";
import type { TrialInput } from "../plan/inputs.js";
import type { Plan } from "../plan/plan.js";
import { loadImage } from "../provision/images/load.js";
import { provideUsersImages } from "../provision/images/provide.js";
import { provideGvisor } from "../provision/node-image/gvisor.js";
import { provideK6Image } from "../provision/node-image/k6-image.js";
import { provideServerImages } from "../provision/server-images/provide.js";
import { checkListed, mayRun } from "./listed.js";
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
  const { state } = cluster;
  const usesTraefik = trials.some(({ traffic }) => startsTraefik(traffic));
  const inputOf = ({ id }: Trial): TrialInput | undefined => inputs.ofTrials.get(id);
  const named = trials
    .filter(mayRun)
    .flatMap((trial) => usersImagesOf(trial, inputOf(trial)).map((it) => it.reference));
  await provideServerImages(cluster, named, context);
  const onDemand = [
    ...(named.includes(ASPNET_IMAGE) ? (["aspnet"] as const) : []),
    ...(usesTraefik && !options.images.traefik ? (["traefik"] as const) : []),
    ...trials.flatMap(({ app }) => (app === "aspnet" ? app : app === "worker" ? "redis" : [])),
    ...CLAIMS.flatMap(({ id, images = [] }) => (claims?.includes(id) ? images : [])),
  ];
  for (const image of new Set(onDemand)) await cluster.image.provideOnDemand(image, cluster, context);
  if (cluster.victim && CLAIMS.some(({ id, needsGvisor }) => needsGvisor && claims?.includes(id))) {
    // Only that claim then goes unchecked, since its pod cannot start.
    await provideGvisor(cluster, cluster.victim, context).catch((error: unknown) => {
      if (!(error instanceof EnvironmentError)) throw error;
      context.note(`gVisor could not be installed. ${error.message}`);
    });
  }
  const loaded = new Set<string>();
  async function load(images: string[]): Promise<void> {
    for (const image of images) {
      if (loaded.has(image)) continue;
      context.note(`Loading ${image}`);
      await loadImage(state, image, context);
      loaded.add(image);
    }
  }
  await load(inputs.load);

  const usesK6 = inputs.k6Script !== undefined || trials.some(({ traffic }) => traffic.engine === "k6");
  const chosen = Object.values({ ...options.images, ...(!usesK6 && { k6: undefined }) });
  const ofProbe = chosen.flatMap((reference) => (reference ? { reference, hasPullSecret: false } : []));
  await provideUsersImages(cluster, ofProbe, context);
  const groups = [...groupBy(trials.filter(mayRun), ({ isListed, scenario }) => isListed && scenario).values()];
  // Every load comes first, or an image that one service loads could be pulled for another.
  for (const own of groups)
    await checkListed(own, () => load(own.map(inputOf).flatMap((it) => (it?.kind === "copy" && it.load) || [])));
  for (const own of groups.filter((it) => it.every(mayRun))) {
    const images = own.flatMap((trial) => usersImagesOf(trial, inputOf(trial)));
    await checkListed(own, () => provideUsersImages(cluster, images, context));
  }
  if (usesK6 && !options.images.k6) podImages.k6 = await provideK6Image(cluster, options.k6Binary, context);
  return { ...cluster, podImages };
}
