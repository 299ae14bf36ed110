import { TRAEFIK_VERSION } from "../model/gateway.js";
import type { OnDemandImage } from "../model/trial.js";
import { K6_VERSION } from "./versions.js";

export type NodeImageName = "kindest" | "packages";

export type PodImages = Record<"node" | OnDemandImage | "nginx" | "k6", string>;

// Podman would take a name with no host for one on Docker Hub.
export const LOCAL_REPOSITORY = "localhost/drainlab";

export const ASPNET_IMAGE = `${LOCAL_REPOSITORY}/aspnet:10`;

/** The public images, for any cluster that can pull. */
export const STOCK_IMAGES: PodImages = {
  node: "docker.io/library/node:24-trixie-slim",
  nginx: "docker.io/nginxinc/nginx-unprivileged:1.30-trixie",
  distroless: "gcr.io/distroless/nodejs24-debian13:nonroot",
  aspnet: ASPNET_IMAGE,
  k6: `docker.io/grafana/k6:${K6_VERSION}`,
  redis: "docker.io/library/redis:8.2",
  traefik: `docker.io/library/traefik:v${TRAEFIK_VERSION}`,
};
