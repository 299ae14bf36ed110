import { spawn } from "node:child_process";
import { chmodSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Ledger, Recording } from "../../ledger.js";

// An init container has copied the program there from the k6 image.
const { K6_PROGRAM = "/logs/k6", K6_SCRIPTS = "/probe" } = process.env;
const OUTPUT_LINES = 8;
// k6 would otherwise send a usage report, open a port, and fetch a build for a script's extensions.
const QUIET = { K6_NO_USAGE_REPORT: "true", K6_AUTO_EXTENSION_RESOLUTION: "false", K6_BINARY_PROVISIONING: "false" };

export const STREAMS_SCRIPT = `${K6_SCRIPTS}/k6-streams.js`;

export interface Point {
  metric: string;
  data: { time: string; value: number; tags?: Record<string, string> };
}

interface Listeners {
  onPoint?: (point: Point) => void;
  /** Returns whether the line was meant for it. Other lines are k6's `output`. */
  onLog?: (line: string) => boolean;
}

/** `ended` resolves with the exit code and the last lines that k6 logged. */
export function spawnK6(
  args: string[],
  env: Record<string, string>,
  listeners: Listeners = {},
): { ended: Promise<{ code: number | null; output: string }>; kill(): void } {
  chmodSync(K6_PROGRAM, 0o755);
  const child = spawn(K6_PROGRAM, ["--log-format=raw", "--address=", ...args], {
    env: { ...QUIET, HOME: "/tmp", ...env },
  });
  const output: string[] = [];
  createInterface({ input: child.stdout }).on("line", (line) => {
    // Each request makes nine points, and only these are read.
    if (/^\{"metric":"(dropped_iterations|http_req_duration)","type":"Point".*\}$/.test(line))
      listeners.onPoint?.(JSON.parse(line) as Point);
  });
  createInterface({ input: child.stderr }).on("line", (line) => {
    if (!listeners.onLog?.(line) && line !== "Request Failed" && output.push(line) > OUTPUT_LINES) output.shift();
  });
  child.on("error", (error) => output.push(error.message));
  return {
    ended: new Promise((resolve) => child.on("close", (code) => resolve({ code, output: output.join("\n") }))),
    kill: () => void child.kill("SIGINT"),
  };
}

/** Runs a script until `stop`. It records an earlier end, and each iteration that k6 drops. */
export function runK6(
  script: string,
  env: Record<string, string>,
  { ledger, record }: { ledger: Ledger; record: Recording },
  listeners: Listeners,
): { ended: Promise<void>; hasEnded(): boolean; stop(): Promise<string> } {
  let state: "running" | "stopping" | "ended" = "running";
  const k6 = spawnK6(["run", "--quiet", "--no-thresholds", "--out=json=-", script], env, {
    ...listeners,
    onPoint(point) {
      if (point.metric !== "dropped_iterations") listeners.onPoint?.(point);
      else if (state === "running" && ledger.phase !== "warm-up") record({ type: "dropped", count: point.data.value });
    },
  });
  const ended = k6.ended.then(({ code, output }) => {
    const how = code === 0 ? "ended before the trial did. Make its scenarios run longer." : `exited with ${code}.`;
    if (state === "running") record({ type: "k6-failed", detail: `k6 ${how}\n${output}`.trim() });
    state = "ended";
  });
  return {
    ended,
    hasEnded: () => state === "ended",
    async stop() {
      if (state === "running") state = "stopping";
      k6.kill();
      return (await k6.ended).output;
    },
  };
}
