import { join } from "node:path";
import type { KindCluster } from "../../cluster/cluster.js";
import { cachedBuild } from "../../cluster/host/cache.js";
import type { Context } from "../../cluster/host/context.js";
import { TRAEFIK_VERSION } from "../../model/gateway.js";
import { installFromCondaForge } from "../host/requirements.js";
import { lackedBySomeNode } from "../images/provide.js";
import { POD_IMAGES } from "./packaged-images.js";
import { loadProgram } from "./program-image.js";

const name = POD_IMAGES.traefik;
const SPECS = [`traefik=${TRAEFIK_VERSION}`];

/** Returns the path of the program. */
export async function installTraefik(context: Context): Promise<string> {
  const folder = await cachedBuild(context.home, { kind: "traefik", inputs: SPECS }, (into) => {
    context.note(`Installing Traefik ${TRAEFIK_VERSION} from conda-forge (once)`);
    return installFromCondaForge(join(into, "conda"), SPECS, context.signal);
  });
  return join(folder, "conda/bin/traefik");
}

export async function provideTraefikImage(cluster: KindCluster, context: Context): Promise<void> {
  if ((await lackedBySomeNode(cluster, [name], context.signal)).length === 0) return;
  const program = await installTraefik(context);
  context.note("Loading Traefik");
  await loadProgram(cluster, program, { name, path: "/usr/bin/traefik" }, context);
}
