import { join } from "node:path";
import { packageFile } from "../../basics/package-files.js";
import type { KindCluster } from "../../cluster/cluster.js";
import { cachedBuild, hashOf } from "../../cluster/host/cache.js";
import type { Context } from "../../cluster/host/context.js";
import { DEBIAN_SUITE } from "../host/debian.js";
import { buildImage } from "../images/build.js";
import { loadImage } from "../images/load.js";
import { lackedBySomeNode, tagOnNodes } from "../images/provide.js";
import { contentsOf } from "../node-image/node-image.js";
import { archiveServerImage } from "./from-packages.js";
import { SERVER_IMAGES, serverImageName, type ServerImage } from "./table.js";

// Raise this when the steps change what they make.
const REVISION = 1;
const ARCHIVE = "image.tar";

/** Returns what to load: an archive, or the name of an image that the engine now has. */
async function build(
  { server, image, name }: { server: string; image: ServerImage; name: string },
  cluster: KindCluster,
  context: Context,
): Promise<string> {
  const { home, note, signal } = context;
  const announce = (): void => note(`Building the image of ${server} from packages (once)`);
  if (cluster.image.name === "kindest") {
    announce();
    const variables = image.source === "debian" ? [`PACKAGES=${image.debian.join(" ")}`] : [];
    const folder = packageFile("apps/servers", image.source);
    await buildImage(cluster.state.engine, { folder, tag: name, variables }, signal);
    return name;
  }
  const built = await cachedBuild(home, { kind: `server-${server}`, inputs: name }, (folder) => {
    announce();
    return archiveServerImage(image, { name, work: join(folder, "work"), archive: join(folder, ARCHIVE) }, signal);
  });
  return join(built, ARCHIVE);
}

/** Builds and loads those of `references` that are images of `scenarios/servers`. */
export async function provideServerImages(cluster: KindCluster, references: string[], context: Context): Promise<void> {
  for (const [server, image] of Object.entries(SERVER_IMAGES)) {
    if (!references.includes(serverImageName(server))) continue;
    const sources = await contentsOf(packageFile("apps/servers", image.source));
    // The tag tells this build from one that an older drainlab left on a kept cluster.
    const name = serverImageName(server, hashOf([REVISION, DEBIAN_SUITE, image, sources]));
    if ((await lackedBySomeNode(cluster, [name], context.signal)).length > 0) {
      const built = await build({ server, image, name }, cluster, context);
      context.note(`Loading the image of ${server}`);
      await loadImage(cluster.state, built, context);
    }
    await tagOnNodes(cluster, name, serverImageName(server), context.signal);
  }
}
