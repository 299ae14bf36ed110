import { z } from "zod";
import { choice, expecting, list, map, number, scalar, seconds } from "../../input/fields.js";
import { LIMITS } from "../../input/limits.js";
import { PROXY_MODES } from "../../model/cluster-spec.js";

const VERSION = /^v?1\.([1-9]\d{0,2})\.(0|[1-9]\d{0,2})$/;
// The probe needs the native sidecars of 1.29, and drainlab's version of kind was tested with nothing after 1.35.
const MINORS = { min: 29, max: 35 };
const COMMAND = 'a shell command such as kubectl apply -f cni.yaml, in quotes if it has ": " in it';
const FILE = "a file name";

const kubernetes = scalar('a version of three numbers such as "1.34.3"', (input, refuse) => {
  const version = String(input).trim();
  const minor = Number(VERSION.exec(version)?.[1]);
  if (Number.isNaN(minor)) return refuse();
  const isKnown = minor >= MINORS.min && minor <= MINORS.max;
  return isKnown ? version.replace(/^v/, "") : refuse(`a version from 1.${MINORS.min} to 1.${MINORS.max}`);
}).meta({ pattern: VERSION.source });

const text = (expected: string): z.ZodString =>
  z.string(expecting(expected)).regex(/^[^\0]*[^\s\0][^\0]*$/, expecting(expected));

export const clusterSchema = map(
  {
    kubernetes: kubernetes.describe("The Kubernetes version."),
    proxyMode: choice(PROXY_MODES).describe("kube-proxy's mode. Default iptables."),
    workers: number(LIMITS.workers, "whole").describe("The number of worker nodes. Default 2."),
    shutdownGrace: seconds(LIMITS.nodeShutdownSeconds, "whole").describe(
      "The kubelet's shutdownGracePeriod: the budget of a graceful node shutdown. Default 20s.",
    ),
    shutdownGraceCritical: seconds(LIMITS.nodeShutdownSeconds, "whole").describe(
      "The end of that budget, which is kept for critical pods. Default a quarter of it.",
    ),
    kindConfig: text(FILE).describe("A kind configuration of your own, to which drainlab adds what it needs."),
    setup: list(text(COMMAND), "a list of shell commands").describe(
      "Commands that run on this machine, with kubectl pointed at the new cluster, before its nodes must be Ready.",
    ),
  },
  "a map such as { proxyMode: nftables }",
).partial();

/** The cluster's options, under the names that they have in a file. */
export type ClusterBlock = z.output<typeof clusterSchema>;
