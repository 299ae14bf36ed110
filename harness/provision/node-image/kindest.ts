import { packageFile } from "../../basics/package-files.js";
import type { NodeImage } from "../../cluster/cluster.js";
import { ASPNET_IMAGE, STOCK_IMAGES as podImages } from "../../cluster/images.js";
import { kindestNode } from "../../cluster/versions.js";
import { buildImage } from "../images/build.js";
import { loadImage } from "../images/load.js";
import { provideStockImage } from "../images/provide.js";
import { pullOnce } from "../images/pull.js";
import { checkKindFits } from "./kind-fits.js";

const IN_EVERY_RUN = [podImages.node, podImages.nginx];

/** kind's own image. Its network, kindnet, restores the routes of a restarted node within 10 s. */
export const kindestImage: NodeImage = {
  name: "kindest",
  cni: "kindnet",
  podImages,
  baseInputs: kindestNode,

  async provideBase(kubernetes, engine, context) {
    const base = `docker.io/${kindestNode(kubernetes)}`;
    await pullOnce(engine, base, context);
    return base;
  },

  async prepareCluster(tag, state, context) {
    await checkKindFits(tag, state, context.signal);
    for (const image of IN_EVERY_RUN) await pullOnce(state.engine, image, context);
  },

  // A pull in the middle of a trial would load the machine, and a failed one would look like the variant's fault.
  async finishCluster(cluster, context) {
    context.note("Loading the images of the sample app and nginx");
    for (const image of IN_EVERY_RUN) await loadImage(cluster.state, image, context);
  },

  async provideOnDemand(image, cluster, context) {
    if (image !== "aspnet") return provideStockImage(cluster, podImages[image], context);
    context.note("Building the ASP.NET Core app");
    await buildImage(cluster.state.engine, { folder: packageFile("apps/aspnet"), tag: ASPNET_IMAGE }, context.signal);
    await loadImage(cluster.state, ASPNET_IMAGE, context);
  },
};
