/** The images that the guest has in place of those on public registries. docs/guest.md says how they differ. */
import { STOCK_IMAGES } from "../../harness/cluster/images.js";
import {
  CONDA,
  packagedImages,
  POD_IMAGES,
  type PackagedImage,
} from "../../harness/provision/node-image/packaged-images.js";
import { KUBERNETES } from "./programs.js";

const SCRIPTS = "/stand-ins";

const ofOwnEngine = packagedImages(KUBERNETES);

function like(partOfName: string, changes: Partial<PackagedImage> = {}): PackagedImage {
  const image = ofOwnEngine.find(({ name }) => name.includes(partOfName));
  if (!image) throw new Error(`The packages image no longer has ${partOfName}`);
  return { ...image, ...changes };
}

/** An image in which `command` is a script of `files/stand-ins`. */
function scripted(name: string, command: string, programs: string[], files: string[] = []): PackagedImage {
  const script = `${SCRIPTS}/${command}`;
  const links = { [`/usr/sbin/${command}`]: script };
  return {
    name,
    role: "every-node",
    programs: ["/bin/sh", ...programs],
    files: [script, ...files],
    links,
    entrypoint: [script],
  };
}

/** The images that come inside kind's node image. kubeadm and kind look for these names. */
export const imagesOfNode = (kindnet: string, provisioner: string): PackagedImage[] => [
  ...["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy", "pause"].map((part) => like(part)),
  like("pause", { name: "registry.k8s.io/pause:3.10" }),
  scripted("registry.k8s.io/etcd:3.6.4-0", "etcd", ["/usr/bin/etcd"]),
  scripted(like("coredns").name, "coredns", [`${CONDA}/bin/coredns`], [`${SCRIPTS}/Corefile`]),
  scripted(kindnet, "kindnet", ["/usr/bin/curl", "/usr/bin/jq", "/usr/bin/ip", "/usr/bin/sleep", "/usr/sbin/nft"]),
  scripted(provisioner, "local-path-provisioner", ["/usr/bin/catatonit"]),
];

/** The images that drainlab pulls for its pods. */
export const imagesOfPods = (): PackagedImage[] => [
  like(POD_IMAGES.node, { name: STOCK_IMAGES.node }),
  like(POD_IMAGES.nginx, { name: STOCK_IMAGES.nginx }),
];
