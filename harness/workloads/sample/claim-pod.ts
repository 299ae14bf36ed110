import type { V1Container, V1PodTemplateSpec } from "@kubernetes/client-node";
import type { PodPlan } from "../../claims/lab.js";
import type { PodImages } from "../../cluster/images.js";
import { OUR_FINALIZER } from "../../cluster/namespaces.js";
import { RESTRICTED_CONTAINER } from "../../cluster/pods/restricted.js";
import { DEFAULT_SETTINGS } from "../../scenario/defaults.js";
import { appPod } from "./sample-app.js";

/** The pod that a claim's plan describes. `filesName` is the ConfigMap of its files. */
export function claimPod(
  plan: PodPlan,
  images: PodImages,
  where: { nodeName?: string; filesName: string },
): V1PodTemplateSpec {
  const { app = "node", image, container, companions = [], spec, files, hasFinalizer, ...settings } = plan;
  const { metadata, spec: base } = appPod({ app, settings: { ...DEFAULT_SETTINGS, ...settings } }, images);
  const [own] = base.containers;
  const main: V1Container = {
    ...own,
    // That image's entrypoint is Node, which is not on its PATH.
    ...(image === "distroless" && { command: undefined, args: ["server.js"] }),
    image: images[image ?? app],
    ...container,
    env: [
      ...(own.env ?? []).filter(({ name }) => !container?.env?.some((other) => other.name === name)),
      ...(container?.env ?? []),
    ],
    volumeMounts: [...(own.volumeMounts ?? []), ...(files ? [{ name: "files", mountPath: "/files" }] : [])],
  };
  const defaults = { image: images.node, imagePullPolicy: "IfNotPresent", securityContext: RESTRICTED_CONTAINER };
  const others = companions.map((companion): V1Container => ({ name: "", ...defaults, ...companion }));
  return {
    metadata: { ...metadata, finalizers: hasFinalizer ? [OUR_FINALIZER] : undefined },
    spec: {
      ...base,
      nodeName: where.nodeName,
      containers: [main, ...others.filter(({ restartPolicy }) => !restartPolicy)],
      initContainers: others.filter(({ restartPolicy }) => restartPolicy),
      volumes: [...(base.volumes ?? []), ...(files ? [{ name: "files", configMap: { name: where.filesName } }] : [])],
      ...spec,
    },
  };
}
