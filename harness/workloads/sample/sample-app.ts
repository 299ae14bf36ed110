import { readFile } from "node:fs/promises";
import type {
  V1ConfigMap,
  V1Container,
  V1Deployment,
  V1EnvVar,
  V1ObjectMeta,
  V1PodDisruptionBudget,
  V1PodSpec,
  V1Probe,
  V1Service,
} from "@kubernetes/client-node";
import { packageFile } from "../../basics/package-files.js";
import type { PodImages } from "../../cluster/images.js";
import { RESTRICTED_CONTAINER, RESTRICTED_POD } from "../../cluster/pods/restricted.js";
import type { ControllerRef } from "../../model/kubernetes/objects.js";
import { protocolOf, type ProtocolName } from "../../model/protocols.js";
import { SIDECAR, APP, type App, type Budget, type Pid1, type Settings } from "../../model/trial.js";
import { handlerOf } from "../../plan/vary.js";

export const APP_REF: ControllerRef = { kind: "Deployment", name: APP };
export const APP_PORT = 8080;

// A sidecar takes the usual port, so the server moves to this one.
const PORT_BEHIND_SIDECAR = "8081";

const labels = { app: APP };

const COMMANDS: Record<Pid1, string[]> = {
  node: ["node", "server.js"],
  init: ["node", "server.js"],
  shell: ["sh", "-c", "node server.js"],
  "shell-exec": ["sh", "-c", "exec node server.js"],
  npm: ["npm", "start"],
};

type Program = Pick<V1Container, "command" | "workingDir"> & { env: V1EnvVar[] };

const nodeProgram = ({ pid1, onSignal, lameDuckSeconds, sidecar }: Settings): Program => ({
  workingDir: "/app",
  command: COMMANDS[pid1 as Pid1],
  env: [
    { name: "ON_SIGNAL", value: onSignal },
    { name: "LAME_DUCK_SECONDS", value: String(lameDuckSeconds) },
    ...(sidecar ? [{ name: "PORT", value: PORT_BEHIND_SIDECAR }] : []),
    // npm would otherwise call its registry.
    { name: "npm_config_update_notifier", value: "false" },
  ],
});

const PROGRAMS: Record<App, (settings: Settings) => Program> = {
  node: nodeProgram,
  worker: nodeProgram,
  // This app is compiled into its image and is the entrypoint, so it needs no command.
  aspnet: ({ shutdownTimeoutSeconds: seconds }) => ({
    env: seconds === undefined ? [] : [{ name: "SHUTDOWN_TIMEOUT_SECONDS", value: String(seconds) }],
  }),
};

/** The Node app is mounted into a stock image, so that there is nothing to publish. */
export async function appConfigMap({ app, protocol }: Partial<SampleApp> = {}): Promise<V1ConfigMap> {
  const program = app === "worker" ? app : !protocol || protocol === "http1" ? "server" : protocol;
  const data = {
    "server.js": await readFile(packageFile(`dist/apps/node/${program}.cjs`), "utf8"),
    "proxy.js": await readFile(packageFile("dist/apps/node/proxy.cjs"), "utf8"),
    "package.json": await readFile(packageFile("apps/node/package.json"), "utf8"),
  };
  return { metadata: { name: APP }, immutable: true, data };
}

/** The worker's has no port. Its endpoints still show when each pod is ready. */
export function appService(app?: App): V1Service {
  const way = app === "worker" ? { clusterIP: "None" } : { ports: [{ name: "http", port: APP_PORT }] };
  return { metadata: { name: APP }, spec: { selector: labels, ...way } };
}

export function appBudget(budget: Budget): V1PodDisruptionBudget {
  return { metadata: { name: APP }, spec: { selector: { matchLabels: labels }, ...budget } };
}

export interface SampleApp {
  app: App;
  settings: Settings;
  protocol?: ProtocolName;
}

export function appDeployment(workload: SampleApp, images: PodImages): V1Deployment {
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: APP },
    spec: {
      replicas: workload.settings.replicas,
      selector: { matchLabels: labels },
      strategy: { type: "RollingUpdate", rollingUpdate: { maxUnavailable: 0, maxSurge: "25%" } },
      template: appPod(workload, images),
    },
  };
}

export function appPod(
  { app, settings, protocol }: SampleApp,
  images: PodImages,
): { metadata: V1ObjectMeta; spec: V1PodSpec & { containers: [V1Container, ...V1Container[]] } } {
  const proxy = sidecarContainer(images.node);
  return {
    metadata: { labels },
    spec: {
      ...RESTRICTED_POD,
      terminationGracePeriodSeconds: settings.graceSeconds,
      priorityClassName: settings.priorityClass,
      shareProcessNamespace: settings.pid1 === "init",
      ...(settings.sidecar === "native" && { initContainers: [{ ...proxy, restartPolicy: "Always" }] }),
      containers: [
        {
          ...appContainer(settings, images[app === "worker" ? "node" : app], PROGRAMS[app](settings)),
          ...servingOf(app, protocol),
        },
        ...(settings.sidecar === "container" ? [proxy] : []),
      ],
      volumes: [{ name: APP, configMap: { name: APP } }],
    },
  };
}

export function containerOf(name: string, image: string): V1Container {
  return {
    name,
    image,
    imagePullPolicy: "IfNotPresent",
    resources: { requests: { cpu: "25m", memory: "48Mi" } },
    securityContext: RESTRICTED_CONTAINER,
    volumeMounts: [{ name: APP, mountPath: "/app" }],
  };
}

function sidecarContainer(image: string): V1Container {
  return {
    ...containerOf(SIDECAR, image),
    command: ["node", "/app/proxy.js"],
    env: [
      { name: "PORT", value: String(APP_PORT) },
      { name: "SERVER_PORT", value: PORT_BEHIND_SIDECAR },
    ],
  };
}

function appContainer(settings: Settings, image: string, program: Program): V1Container {
  return {
    ...containerOf(APP, image),
    ...program,
    env: [
      ...program.env,
      { name: "POD_UID", valueFrom: { fieldRef: { fieldPath: "metadata.uid" } } },
      { name: "HOME", value: "/tmp" },
    ],
    lifecycle: settings.preStop ? { preStop: handlerOf(settings.preStop, APP_PORT) } : undefined,
  };
}

function servingOf(app: App, protocol: ProtocolName | undefined): Partial<V1Container> {
  if (app === "worker") return {};
  const port = APP_PORT;
  // The kubelet's requests are HTTP/1.1.
  const check = (path: string): V1Probe =>
    protocolOf({ protocol }).wire === "http2" ? { tcpSocket: { port } } : { httpGet: { path, port } };
  return {
    ports: [{ name: "http", containerPort: port }],
    // The timeouts are long, so that a busy machine does not take a healthy pod out of service.
    readinessProbe: { ...check("/ready"), periodSeconds: 2, timeoutSeconds: 10 },
    livenessProbe: { ...check("/live"), periodSeconds: 30, timeoutSeconds: 10, initialDelaySeconds: 30 },
  };
}
