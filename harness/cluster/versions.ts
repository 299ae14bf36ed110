/** This is 1.34 because exec readiness probes misbehave during termination on 1.35 (kubernetes/kubernetes#140509). */
export const KUBERNETES_VERSION = "1.34.3";

/** kind supports a node image only with the release that it was published for, and others at best effort. */
export const KIND_VERSION = "0.31.0";

export const K6_VERSION = "1.2.3";

const KINDEST_DIGESTS: Record<string, string> = {
  "1.33.7": "d26ef333bdb2cbe9862a0f7c3803ecc7b4303d8cea8e814b481b09949d353040",
  "1.34.3": "08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48",
  "1.35.0": "452d707d4862f52530247495d180205e029056831160e22870e37e3f6c1ac31f",
};

/** The node image, pinned to the digest that was published for our version of kind, where there is one. */
export function kindestNode(kubernetes: string): string {
  const digest = KINDEST_DIGESTS[kubernetes];
  return `kindest/node:v${kubernetes}${digest ? `@sha256:${digest}` : ""}`;
}

/** The versions of Kubernetes whose node images were published for our version of kind. */
export const PINNED_VERSIONS = Object.keys(KINDEST_DIGESTS);

export const isOlder = (version: string, than: string): boolean =>
  version.localeCompare(than, "en", { numeric: true }) < 0;
