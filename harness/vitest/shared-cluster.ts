/** `drainlab/vitest/shared-cluster`, for vitest's `globalSetup`. It stands alone because that may not import vitest. */
import { shareCluster } from "../api/cluster.js";
import type { ClusterOptions } from "../api/options.js";

/** Returns a global set-up that starts one cluster for all the tests, and deletes it after them. */
export function sharedCluster(options: ClusterOptions = {}): () => Promise<() => Promise<void>> {
  return () => shareCluster({ onProgress: (line) => console.error(`drainlab: ${line}`), ...options });
}

export default sharedCluster();
