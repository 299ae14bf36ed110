import { rm } from "node:fs/promises";
import { join } from "node:path";
import { cachedBuild } from "../../cluster/cache.js";
import { drainlabHome } from "../../cluster/context.js";
import { bootstrapDebian } from "../../cluster/debian.js";
import { archiveFolder } from "../../cluster/node-image/image-archive.js";
import { NEVER } from "../../wait.js";

const PACKAGES = ["base-files", "dash", "bash", "coreutils", "haproxy", "lighttpd"];

export const serverFile = (name: string) => join(import.meta.dirname, name);

/** The archive of an image with servers that we did not write. */
export async function debianServers() {
  const built = await cachedBuild(drainlabHome(), { kind: "test-servers", inputs: PACKAGES }, async (folder) => {
    const root = join(folder, "root");
    await bootstrapDebian(root, "extract", PACKAGES, NEVER);
    await archiveFolder(root, { name: "localhost/debian-servers:test" }, join(folder, "image.tar"), NEVER);
    await rm(root, { recursive: true });
  });
  return join(built, "image.tar");
}
