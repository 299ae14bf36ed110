// The probe runs from a ConfigMap in a stock Node image, so it must be one file of under 1 MiB.
import { build } from "esbuild";

await build({
  entryPoints: ["harness/traffic/probe/main.ts"],
  outfile: "dist/probe.cjs",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
});
