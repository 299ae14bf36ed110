import { Watch, type KubernetesListObject, type KubernetesObject } from "@kubernetes/client-node";
import { messageOf } from "../errors.js";
import { sleep } from "../wait.js";
import type { Api } from "./api.js";
import { requestJson } from "./raw-api.js";

export interface Watcher<T> {
  labelSelector?: string;
  /** Timestamps in `object` are strings, whatever its type says. */
  onChange(object: T, gone: boolean): void;
  /** The watch has ended for good, and later changes will not be seen. */
  onGap(detail: string): void;
}

/** Reports the objects under `path` and then every change to them, until `signal` aborts. It returns after the first list. */
export async function watchObjects<T extends KubernetesObject>(
  api: Api,
  path: string,
  watcher: Watcher<T>,
  signal: AbortSignal,
): Promise<void> {
  const { labelSelector = "" } = watcher;
  const query = new URLSearchParams({ labelSelector }).toString();
  const list = await requestJson<KubernetesListObject<T>>(api, `${path}?${query}`, { signal });
  for (const object of list.items) watcher.onChange(object, false);
  let resourceVersion = list.metadata?.resourceVersion;

  function watchOnce(): Promise<void> {
    return new Promise((resolve, reject: (error: Error) => void) => {
      const onEvent = (type: string, object: T & { message?: string }): void => {
        if (type === "ERROR") return reject(new Error(object.message));
        resourceVersion = object.metadata?.resourceVersion;
        // Outside the client's callback, in which an error would vanish.
        if (type !== "BOOKMARK") queueMicrotask(() => signal.aborted || watcher.onChange(object, type === "DELETED"));
      };
      // However the connection ends, the next one resumes from the last version, so nothing is missed.
      const started = new Watch(api.config).watch(
        path,
        { labelSelector, resourceVersion, allowWatchBookmarks: true },
        onEvent,
        () => resolve(),
      );
      started.then((controller) => {
        if (signal.aborted) controller.abort();
        else signal.addEventListener("abort", () => controller.abort(), { signal: controller.signal });
      }, reject);
    });
  }

  async function keepWatching(): Promise<void> {
    for (;;) {
      await watchOnce();
      await sleep(250, signal);
    }
  }

  keepWatching().catch((error: unknown) => {
    if (!signal.aborted) watcher.onGap(`The watch of ${path} broke off: ${messageOf(error)}.`);
  });
}
