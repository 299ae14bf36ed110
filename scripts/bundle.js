import { readFile, writeFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

// These run from ConfigMaps in a stock Node image, so each must be one file of under 1 MiB.
// CommonJS, because a round starts dozens of pods and Node's ES module loader adds half again to each start.
const options = { bundle: true, platform: "node", format: "cjs", target: "node20" };

await build({ ...options, entryPoints: ["harness/traffic/probe/main.ts"], outfile: "dist/probe.cjs", minify: true });
await build({ ...options, entryPoints: ["harness/traffic/tap/main.ts"], outfile: "dist/tap.cjs" });
for (const name of ["server", "proxy", "h2c", "grpc", "websocket", "sse", "worker", "ledger"]) {
  const hasBullMq = name === "worker" || name === "ledger";
  const outfile = `dist/apps/node/${name}.cjs`;
  await build({ ...options, entryPoints: [`apps/node/${name}.mts`], outfile, minify: hasBullMq || name === "grpc" });
  if (!hasBullMq) continue;
  // Even minified, BullMQ is over the limit.
  const packed = gzipSync(await readFile(outfile)).toString("base64");
  await writeFile(outfile, `eval(String(require("node:zlib").gunzipSync(Buffer.from("${packed}", "base64"))));\n`);
}

// A script and a style sheet go into every report.html: `page` into a run's, and `incident` into a diagnosis's.
const pages = [
  { in: "harness/report/page/main.ts", out: "page" },
  { in: "harness/report/page/page.css", out: "page" },
  { in: "harness/report/page/incident/main.ts", out: "incident" },
  { in: "harness/report/page/incident/incident.css", out: "incident" },
];
await build({ bundle: true, minify: true, target: "es2022", entryPoints: pages, outdir: "dist" });
