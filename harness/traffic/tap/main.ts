// The tap's program, beside Traefik.
import { writeSync } from "node:fs";
import { createTap, TAP_PORT } from "./tap.js";

// As PID 1, Node would ignore the signal. A sidecar gets it only once Traefik has ended.
process.on("SIGTERM", () => process.exit(0));

createTap((id) => writeSync(1, `${JSON.stringify({ attempt: id, atMs: Date.now() })}\n`)).listen(TAP_PORT, "127.0.0.1");
