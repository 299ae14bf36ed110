import { ASPNET_IMAGE, LOCAL_REPOSITORY, type PodImages } from "../../cluster/images.js";
import { TRAEFIK_VERSION } from "../../model/gateway.js";

/** A container image made of files from the node's Debian tree. There conda-forge's files are under /opt/conda. */
export interface PackagedImage {
  name: string;
  role: "every-node" | "control-plane" | "on-demand";
  /** Copied with the shared libraries that they load. */
  programs: string[];
  /** Files and folders, copied as they are. */
  files?: string[];
  /** Symbolic links, by their path. */
  links?: Record<string, string>;
  env?: string[];
  entrypoint?: string[];
  stopSignal?: string;
}

export const CONDA = "/opt/conda";
/** conda-forge's Node is built without a start-up snapshot. One of our own more than halves the CPU that a start takes. */
export const NODE_SNAPSHOT = `${CONDA}/lib/node-snapshot.blob`;
export const IMAGE_PATH = `${CONDA}/bin:/usr/sbin:/usr/bin:/bin`;

export const POD_IMAGES: PodImages = {
  node: `${LOCAL_REPOSITORY}/node:24`,
  nginx: `${LOCAL_REPOSITORY}/nginx:debian`,
  distroless: `${LOCAL_REPOSITORY}/node:24-distroless`,
  aspnet: ASPNET_IMAGE,
  k6: `${LOCAL_REPOSITORY}/k6:latest`,
  redis: `${LOCAL_REPOSITORY}/redis:debian`,
  traefik: `${LOCAL_REPOSITORY}/traefik:${TRAEFIK_VERSION}`,
};

// The names are those that kubeadm and containerd look for. Nothing is pulled.
const K8S = "registry.k8s.io";
const LIBRARIES = "/usr/lib/x86_64-linux-gnu";
// conda-forge's Kubernetes programs load no library, but they still need the loader.
const LOADER = "/lib64/ld-linux-x86-64.so.2";
const IPTABLES = ["iptables", "ip6tables"].flatMap((name) => [name, `${name}-save`, `${name}-restore`]);

export const packagedImages = (kubernetes: string): PackagedImage[] => [
  ...["kube-apiserver", "kube-controller-manager", "kube-scheduler"].map((part): PackagedImage => ({
    name: `${K8S}/${part}:v${kubernetes}`,
    role: "control-plane",
    programs: [`${CONDA}/bin/${part}`, LOADER],
  })),
  { name: `${K8S}/etcd:3.5.16-0`, role: "control-plane", programs: ["/usr/bin/etcd"] },
  {
    name: `${K8S}/kube-proxy:v${kubernetes}`,
    role: "every-node",
    programs: [
      `${CONDA}/bin/kube-proxy`,
      "/usr/sbin/xtables-nft-multi",
      "/usr/sbin/nft",
      "/usr/sbin/conntrack",
      // The iptables extension that spreads connections over endpoints needs this.
      `${LIBRARIES}/libm.so.6`,
    ],
    files: [`${LIBRARIES}/xtables`, "/etc/protocols"],
    links: {
      "/usr/local/bin/kube-proxy": `${CONDA}/bin/kube-proxy`,
      ...Object.fromEntries(IPTABLES.map((name) => [`/usr/sbin/${name}`, "xtables-nft-multi"])),
    },
  },
  {
    name: `${K8S}/pause:3.10.1`,
    role: "every-node",
    programs: ["/usr/bin/catatonit"],
    entrypoint: ["/usr/bin/catatonit", "-P"],
  },
  {
    name: `${K8S}/coredns/coredns:v1.12.1`,
    role: "every-node",
    programs: [`${CONDA}/bin/coredns`],
    entrypoint: [`${CONDA}/bin/coredns`],
  },
  {
    name: POD_IMAGES.node,
    role: "every-node",
    programs: [`${CONDA}/bin/node`, "/bin/sh", "/usr/bin/env", "/usr/bin/sleep"],
    files: [`${CONDA}/lib/node_modules/npm`, NODE_SNAPSHOT],
    env: [`NODE_OPTIONS=--snapshot-blob=${NODE_SNAPSHOT}`],
    links: { [`${CONDA}/bin/npm`]: "../lib/node_modules/npm/bin/npm-cli.js" },
  },
  {
    name: POD_IMAGES.distroless,
    role: "on-demand",
    programs: [`${CONDA}/bin/node`],
    entrypoint: [`${CONDA}/bin/node`],
  },
  // The official nginx image has the same stop signal.
  { name: POD_IMAGES.nginx, role: "every-node", programs: ["/usr/sbin/nginx"], stopSignal: "SIGQUIT" },
];
