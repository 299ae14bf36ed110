/** 1.34, because exec readiness probes misbehave during termination on 1.35 (kubernetes/kubernetes#140509). */
export const KUBERNETES_VERSION = "1.34.3";

/** kind supports a node image only with the release that it was published for. */
export const KIND_VERSION = "0.31.0";
export const KINDEST_NODE = `kindest/node:v${KUBERNETES_VERSION}@sha256:08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48`;
