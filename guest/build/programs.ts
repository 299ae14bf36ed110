import { KIND_VERSION } from "../../harness/cluster/versions.js";
import { condaEnvironment, debianTree } from "./cache.js";

/** drainlab pins its default node image by a digest, which a stand-in cannot have. It does not pin this version. */
export const KUBERNETES = "1.34.0";

/** What any guest needs to boot and to be reached. */
export const BOOT_PACKAGES = [
  ...["linux-image-cloud-amd64", "systemd", "systemd-sysv", "udev", "dbus", "libpam-systemd", "kmod", "procps"],
  ...["iproute2", "iptables", "openssh-server", "curl", "ca-certificates", "jq"],
];

/** The stock guest's Debian. It also has the programs of which the stand-in images are made. */
export const stockTree = (): Promise<string> =>
  debianTree("stock-tree", [
    ...BOOT_PACKAGES,
    "nodejs",
    ...["docker.io", "docker-cli", "docker-buildx", "apparmor"],
    ...["podman", "crun", "uidmap", "passt", "aardvark-dns", "catatonit", "dbus-user-session", "nftables"],
    ...["docker-registry", "skopeo", "apache2-utils"],
    ...["etcd-server", "nginx", "conntrack", "netbase"],
  ]);

/** Returns a conda environment with Kubernetes, kind, CoreDNS and Node.js. */
export const condaPrograms = (): Promise<string> =>
  condaEnvironment("conda", [
    ...["server", "node", "client"].map((part) => `kubernetes-${part}=${KUBERNETES}`),
    ...[`kubernetes-kind=${KIND_VERSION}`, "coredns=1.8.4", "nodejs=24"],
  ]);
