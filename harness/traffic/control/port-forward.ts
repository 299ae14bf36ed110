import { PassThrough } from "node:stream";
import { PortForward, type KubeConfig, type KubernetesListObject, type V1Pod } from "@kubernetes/client-node";
import { describeApiError, withRetries, type Api } from "../../kube/api.js";
import { hasJustReturned, OUTAGE_SECONDS } from "../../kube/outage.js";
import { requestJson } from "../../kube/raw-api.js";
import { hasEnded, uidOf } from "../../model/kubernetes/object-status.js";
import { CONTROL_PORT } from "../messages.js";
import { channelOver, ProbeLost, type Channel, type Connection } from "./channel.js";

const HANDSHAKE_SECONDS = 15;
// This limit holds while the API server is up. More tries at a probe whose node is off would delay the other probes.
const MOST_FAILURES = 3;
const CLOSE_MS = 1000;

interface WebSocketLike {
  on(event: "close" | "error", listener: () => void): void;
  close(): void;
  terminate(): void;
}

// The WebSocket would wait for a frozen API server for ever, and the client has no other way to pass it an option.
function withHandshakeTimeout(config: KubeConfig): KubeConfig {
  return Object.assign(Object.create(config) as KubeConfig, {
    applyToHTTPSOptions: (options: object) =>
      config.applyToHTTPSOptions(Object.assign(options, { handshakeTimeout: HANDSHAKE_SECONDS * 1000 })),
  });
}

async function forward(config: KubeConfig, namespace: string, pod: string): Promise<Connection> {
  const [toProbe, fromProbe, errors] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const socket = (await new PortForward(withHandshakeTimeout(config))
    .portForward(namespace, pod, [CONTROL_PORT], fromProbe, errors, toProbe)
    .catch((error: { message: string }) => {
      throw new ProbeLost(`the port-forward to it failed: ${error.message}`);
    })) as WebSocketLike;
  const cut = new Promise<string>((resolve) => {
    for (const event of ["close", "error"] as const) socket.on(event, () => resolve("its connection closed"));
    errors.on("data", (message: Buffer) => message.length > 0 && resolve(message.toString()));
  });
  return {
    fromProbe,
    cut,
    send: (line) => void toProbe.write(line),
    hangUp() {
      setImmediate(() => socket.close());
      setTimeout(() => socket.terminate(), CLOSE_MS).unref();
    },
  };
}

/** Port-forwards to the probe, and again after every cut. If nothing listens, the probe is lost at once. */
export function openChannel(api: Api, pod: V1Pod): Promise<Channel> {
  const { namespace = "", name = "" } = pod.metadata ?? {};
  const retrying = withRetries(api, {
    retrySeconds: OUTAGE_SECONDS,
    silenceSeconds: HANDSHAKE_SECONDS,
    note: api.retryPolicy.note,
  });

  /** During an outage of the API server, this waits for it to come back. */
  async function mayBeThere(failures: number, signal: AbortSignal): Promise<boolean> {
    // Listing the pod spares the user's role the permission to get it.
    const path = `/api/v1/namespaces/${namespace}/pods?fieldSelector=metadata.name=${name}`;
    const { items } = await requestJson<KubernetesListObject<V1Pod>>(retrying, path, { signal }).catch(
      (error: unknown) => {
        throw new ProbeLost(describeApiError(error) ?? String(error));
      },
    );
    const runs = items.some((it) => uidOf(it) === uidOf(pod) && !hasEnded(it) && !it.metadata?.deletionTimestamp);
    return runs && (failures < MOST_FAILURES || hasJustReturned(api.outages));
  }

  return channelOver({ connect: () => forward(api.config, namespace, name), mayBeThere });
}
