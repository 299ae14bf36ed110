import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { KindCluster } from "../../cluster/cluster.js";
import { cachedBuild } from "../../cluster/host/cache.js";
import type { Context } from "../../cluster/host/context.js";
import { bootstrapDebian, DEBIAN_SUITE } from "../host/debian.js";
import { loadImage } from "../images/load.js";
import { lackedBySomeNode } from "../images/provide.js";
import { archiveFolder } from "./image-archive.js";
import { POD_IMAGES } from "./packaged-images.js";

const ARCHIVE = "image.tar";
const inputs = { name: POD_IMAGES.redis, suite: DEBIAN_SUITE, debian: ["base-files", "redis-server"] };

/** The queue of the sample worker. */
export async function provideRedisImage(cluster: KindCluster, context: Context): Promise<void> {
  const { signal } = context;
  if ((await lackedBySomeNode(cluster, [inputs.name], signal)).length === 0) return;
  const built = await cachedBuild(context.home, { kind: "redis", inputs }, async (folder) => {
    context.note("Making an image of Debian's Redis (once)");
    const work = join(folder, "work");
    await mkdir(work);
    await bootstrapDebian(join(work, "root"), "extract", inputs.debian, signal);
    await archiveFolder(join(work, "root"), { name: inputs.name }, join(folder, ARCHIVE), signal);
    await rm(work, { recursive: true });
  });
  await loadImage(cluster.state, join(built, ARCHIVE), context);
}
