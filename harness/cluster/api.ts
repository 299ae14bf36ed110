import {
  ApiException,
  AppsV1Api,
  BatchV1Api,
  CoreV1Api,
  createConfiguration,
  KubeConfig,
  PatchStrategy,
  PolicyV1Api,
  ServerConfiguration,
  setHeaderOptions,
  VersionApi,
  type Configuration,
  type RequestContext,
  type ResponseContext,
} from "@kubernetes/client-node";
import { messageOf } from "../errors.js";

export interface Api {
  config: KubeConfig;
  core: CoreV1Api;
  apps: AppsV1Api;
  batch: BatchV1Api;
  policy: PolicyV1Api;
  version: VersionApi;
}

export const STRATEGIC_MERGE = setHeaderOptions("Content-Type", PatchStrategy.StrategicMergePatch);

export const CALL_TIMEOUT_MS = 60_000;

export class ApiUnreachable extends Error {}

export function connectApi(kubeconfig: string): Api {
  const config = new KubeConfig();
  config.loadFromFile(kubeconfig);
  // kind empties the file before it deletes the nodes.
  if (!config.getCurrentCluster()) throw new ApiUnreachable(`${kubeconfig} names no cluster`);
  return apiOf(config);
}

export function apiOf(config: KubeConfig): Api {
  const configuration = withDeadline(config);
  return {
    config,
    core: new CoreV1Api(configuration),
    apps: new AppsV1Api(configuration),
    batch: new BatchV1Api(configuration),
    policy: new PolicyV1Api(configuration),
    version: new VersionApi(configuration),
  };
}

// By default a call to a frozen API server never ends.
function withDeadline(config: KubeConfig): Configuration {
  const deadline = {
    pre(request: RequestContext): Promise<RequestContext> {
      request.setSignal(AbortSignal.timeout(CALL_TIMEOUT_MS));
      return Promise.resolve(request);
    },
    post: (response: ResponseContext): Promise<ResponseContext> => Promise.resolve(response),
  };
  return createConfiguration({
    baseServer: new ServerConfiguration(config.getCurrentCluster()?.server ?? "", {}),
    authMethods: { default: config },
    promiseMiddleware: [deadline],
  });
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiException && error.code === status;
}

/** For `.catch` on a call about an object that may be gone. */
export function ignoreMissing(error: unknown): void {
  if (!hasStatus(error, 404)) throw error;
}

/** What the API server answered, or why it could not be reached. Undefined for an error that came from neither. */
export function describeApiError(error: unknown): string | undefined {
  if (error instanceof ApiException) {
    try {
      return (JSON.parse(String(error.body)) as { message: string }).message;
    } catch {
      return `HTTP ${error.code}: ${String(error.body)}`;
    }
  }
  const isFromFetch = error instanceof Error && "type" in error && ["FetchError", "AbortError"].includes(error.name);
  return isFromFetch || error instanceof ApiUnreachable ? messageOf(error) : undefined;
}
