// Exits 0 if `prepare` can skip the build. The first `npx drainlab` in a checkout links the checkout into npx's cache,
// and npm then runs `prepare` with its output hidden. Every other npm command, such as `ci` or `pack`, must build.
import { existsSync } from "node:fs";

// The bundles are the last step of a build.
process.exitCode = process.env.npm_command === "exec" && existsSync("dist/probe.cjs") ? 0 : 1;
