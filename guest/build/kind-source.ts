import { readFile } from "node:fs/promises";
import { join } from "node:path";

export interface KindManifest {
  text: string;
  /** The first image that it names. */
  image: string;
}

/** kind keeps a manifest as a Go constant, in which the names of images are spliced in from other constants. */
export async function readKindManifest(source: string, part: "cni" | "storage"): Promise<KindManifest> {
  const file = join(source, `pkg/build/nodeimage/const_${part}.go`);
  const go = await readFile(file, "utf8");
  const images = new Map(
    [...go.matchAll(/^const (\w+) = "(.+)"$/gm)].map(([, name = "", value = ""]) => [name, value]),
  );
  const whole = go.replace(/` \+ (\w+) \+ `/g, (_, name: string) => images.get(name) ?? "");
  const [text, [image]] = [/^const \w+Manifest = `([^`]+)`/m.exec(whole)?.[1], images.values()];
  if (!text || !image) throw new Error(`${file} no longer has the constants of a manifest`);
  return { text, image };
}
