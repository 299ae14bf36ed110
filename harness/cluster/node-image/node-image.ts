import { readdir, readFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { packageFile } from "../../package-files.js";
import type { App, OnDemandImage } from "../../scenario/trial.js";
import { hashOf } from "../cache.js";
import type { OwnCluster } from "../cluster.js";
import type { Context } from "../context.js";
import { runEngine, type Engine } from "../engine/engine.js";
import { K6_VERSION } from "../versions.js";

export type NodeImageName = "kindest" | "packages";

export type PodImages = Record<App | OnDemandImage | "nginx" | "k6", string>;

/** Where the nodes, the images of our pods and the pod network come from. Its files are in `images/<name>/`. */
export interface NodeImage {
  name: NodeImageName;
  cni: string;
  podImages: PodImages;
  /** Everything that shapes the base image. */
  baseInputs(kubernetes: string): unknown;
  /** Returns an image that the engine has or can pull, for the Dockerfile to start from. */
  provideBase(kubernetes: string, engine: Engine, context: Context): Promise<string>;
  /** What is left to do between `kind create cluster` and nodes that can run our pods. */
  finishCluster(cluster: OwnCluster, context: Context): Promise<void>;
  /** Puts one of `podImages` on the workers, which the others already are. */
  provideOnDemand(image: OnDemandImage, cluster: OwnCluster, context: Context): Promise<void>;
  /** The path of a k6 program to make an image of. Left out, the nodes pull the one in `podImages`. */
  provideK6?(context: Context): Promise<string>;
  /** Gives a node that was started again its way to the others' pods, and them their way to its own. */
  reconnectNodes(cluster: OwnCluster, signal: AbortSignal): Promise<void>;
}

// Podman would take a name with no host for one on Docker Hub.
export const LOCAL_REPOSITORY = "localhost/drainlab";
export const ASPNET_IMAGE = `${LOCAL_REPOSITORY}/aspnet:10`;

/** For any cluster that can pull. */
export const STOCK_IMAGES: PodImages = {
  node: "docker.io/library/node:24-trixie-slim",
  nginx: "docker.io/nginxinc/nginx-unprivileged:1.30-trixie",
  distroless: "gcr.io/distroless/nodejs24-debian13:nonroot",
  aspnet: ASPNET_IMAGE,
  k6: `docker.io/grafana/k6:${K6_VERSION}`,
};

/** Returns the tag of the node image, building it unless the engine has it. Older builds are removed. */
export async function buildNodeImage(
  image: NodeImage,
  kubernetes: string,
  engine: Engine,
  context: Context,
): Promise<string> {
  const { signal } = context;
  const folder = packageFile("images", image.name);
  const repository = `${LOCAL_REPOSITORY}/${image.name}-node`;
  const tag = `${repository}:${hashOf([image.baseInputs(kubernetes), await contentsOf(folder)])}`;

  const listing = await runEngine(engine, ["images", "--format", "{{.Repository}}:{{.Tag}}", repository], { signal });
  const built = listing.split("\n").filter(Boolean);
  for (const old of built.filter((other) => other !== tag)) {
    await runEngine(engine, ["rmi", old], { signal }).catch(() => context.note(`Keeping ${old}, which is in use`));
  }
  if (built.includes(tag)) return tag;

  const base = await image.provideBase(kubernetes, engine, context);
  context.note("Building the node image");
  await runEngine(engine, ["build", "--force-rm", "--build-arg", `BASE=${base}`, "--tag", tag, folder], { signal });
  // Dropping the name lets the layers go with the image that was built on them.
  if (base.startsWith(LOCAL_REPOSITORY)) await runEngine(engine, ["rmi", base], { signal });
  return tag;
}

async function contentsOf(folder: string): Promise<string[][]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return Promise.all(files.sort().map(async (file) => [relative(folder, file), await readFile(file, "utf8")]));
}
