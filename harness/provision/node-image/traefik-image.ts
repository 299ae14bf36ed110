import type { KindCluster } from "../../cluster/cluster.js";
import type { Context } from "../../cluster/host/context.js";
import { TRAEFIK_VERSION } from "../../model/gateway.js";
import { lackedBySomeNode } from "../images/provide.js";
import { POD_IMAGES } from "./packaged-images.js";
import { installProgram, loadProgram } from "./program-image.js";

const name = POD_IMAGES.traefik;

/** Returns the path of the program. */
export const installTraefik = (context: Context): Promise<string> =>
  installProgram("traefik", TRAEFIK_VERSION, context);

export async function provideTraefikImage(cluster: KindCluster, context: Context): Promise<void> {
  if ((await lackedBySomeNode(cluster, [name], context.signal)).length === 0) return;
  const program = await installTraefik(context);
  context.note("Loading Traefik");
  await loadProgram(cluster, program, { name, path: "/usr/bin/traefik" }, context);
}
