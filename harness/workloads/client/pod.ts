import type { V1PodSpec } from "@kubernetes/client-node";
import type { Copy } from "../../manifests/copy/copy.js";
import { podSpecOf } from "../../model/kubernetes/objects.js";
import type { UsersClient } from "../../plan/inputs.js";

/**
 * The client gets the environment of the container under test, so that it finds the same broker with the same
 * credentials. In that container's image it also runs as the same user, with the same files of configuration.
 */
export function usersClientPod({ image, command, container }: UsersClient, { workload }: Copy): V1PodSpec {
  const { containers = [], imagePullSecrets, securityContext, serviceAccountName, volumes } = podSpecOf(workload) ?? {};
  const { env, envFrom, ...model } = containers[container] ?? { name: "" };
  const isAlike = image === undefined || image === model.image;
  const files = isAlike
    ? (volumes?.filter((it) => it.configMap ?? it.secret ?? it.projected ?? it.emptyDir) ?? [])
    : [];
  const client = {
    name: "client",
    image: image ?? model.image,
    imagePullPolicy: isAlike ? model.imagePullPolicy : "IfNotPresent",
    command,
    // Such a variable can name a container, which this pod lacks.
    env: env?.filter(({ valueFrom }) => !valueFrom?.resourceFieldRef),
    envFrom,
    volumeMounts: model.volumeMounts?.filter(({ name }) => files.some((it) => it.name === name)),
    ...(isAlike && { workingDir: model.workingDir, securityContext: model.securityContext }),
  };
  return {
    imagePullSecrets,
    serviceAccountName,
    volumes: files,
    containers: [client],
    ...(isAlike && { securityContext }),
  };
}
