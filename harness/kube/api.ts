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
import { makeCall, type Connection, type Patience } from "./retry.js";

export { ApiUnreachable, describeApiError, hasStatus, ignoreMissing } from "./api-errors.js";

export interface Api extends Connection {
  core: CoreV1Api;
  apps: AppsV1Api;
  batch: BatchV1Api;
  policy: PolicyV1Api;
  version: VersionApi;
}

export const STRATEGIC_MERGE = setHeaderOptions("Content-Type", PatchStrategy.StrategicMergePatch);

export const CALL_TIMEOUT_MS = 60_000;

export function connectApi(kubeconfig: string): Api {
  const config = new KubeConfig();
  config.loadFromFile(kubeconfig);
  // kind empties the file before it deletes the nodes.
  if (!config.getCurrentCluster()) throw new ApiUnreachable(`${kubeconfig} names no cluster`);
  return apiOf(config);
}

/** It tries each call once, since the server may be gone for good. */
export function apiOf(config: KubeConfig): Api {
  return apiOver({ config, outages: [], patience: { retrySeconds: 0, silenceSeconds: CALL_TIMEOUT_MS / 1000 } });
}

/** A client of the same server whose calls ride out a short outage. */
export function withPatience({ config, outages }: Connection, patience: Partial<Patience> = {}): Api {
  const usual = { retrySeconds: OUTAGE_SECONDS, silenceSeconds: CALL_TIMEOUT_MS / 1000 };
  return apiOver({ config, outages, patience: { ...usual, ...patience } });
}

function apiOver(connection: Connection): Api {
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

// The client's own requests never time out, are never tried again, and drop the body of a 401.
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
