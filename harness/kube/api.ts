import {
  AppsV1Api,
  BatchV1Api,
  CoreV1Api,
  createConfiguration,
  KubeConfig,
  PatchStrategy,
  PolicyV1Api,
  ResponseContext,
  ServerConfiguration,
  setHeaderOptions,
  VersionApi,
  wrapHttpLibrary,
  type Configuration,
  type RequestContext,
} from "@kubernetes/client-node";
import { ApiUnreachable } from "./api-errors.js";
import { OUTAGE_SECONDS } from "./outage.js";
import { makeCall, type Connection, type RetryPolicy } from "./retry.js";

export { ApiUnreachable, describeApiError, hasStatus, ignoreMissing } from "./api-errors.js";

export interface Api extends Connection {
  core: CoreV1Api;
  apps: AppsV1Api;
  batch: BatchV1Api;
  policy: PolicyV1Api;
  version: VersionApi;
}

export const STRATEGIC_MERGE = setHeaderOptions("Content-Type", PatchStrategy.StrategicMergePatch);

const SILENCE_SECONDS = 60;

export function connectApi(kubeconfig: string): Api {
  const config = new KubeConfig();
  config.loadFromFile(kubeconfig);
  // kind empties the file before it deletes the nodes.
  if (!config.getCurrentCluster()) throw new ApiUnreachable(`${kubeconfig} names no cluster`);
  return apiOf(config);
}

/** A client that tries each call once, since the server may be gone for good. */
export function apiOf(config: KubeConfig): Api {
  return withRetries({ config, outages: [] }, { retrySeconds: 0 });
}

/** A client of the same server that retries its calls through a short outage. */
export function withRetries({ config, outages }: Omit<Connection, "retryPolicy">, policy?: Partial<RetryPolicy>): Api {
  const retryPolicy = { retrySeconds: OUTAGE_SECONDS, silenceSeconds: SILENCE_SECONDS, ...policy };
  const connection = { config, outages, retryPolicy };
  const configuration = configurationOf(connection);
  return {
    ...connection,
    core: new CoreV1Api(configuration),
    apps: new AppsV1Api(configuration),
    batch: new BatchV1Api(configuration),
    policy: new PolicyV1Api(configuration),
    version: new VersionApi(configuration),
  };
}

// We send the requests ourselves. The library's never time out, are never retried, and drop the body of a 401.
function configurationOf(connection: Connection): Configuration {
  async function send(request: RequestContext): Promise<ResponseContext> {
    const { pathname, search } = new URL(request.getUrl());
    const { status, contentType, text } = await makeCall(connection, {
      method: request.getHttpMethod(),
      path: pathname + search,
      body: request.getBody() as string | undefined,
      contentType: request.getHeaders()["Content-Type"],
    });
    const body = { text: () => Promise.resolve(text), binary: () => Promise.resolve(Buffer.from(text)) };
    return new ResponseContext(status, { "content-type": contentType }, body);
  }
  // Only the path is taken from the URL.
  const baseServer = new ServerConfiguration("https://localhost", {});
  return createConfiguration({ baseServer, httpApi: wrapHttpLibrary({ send }) });
}
