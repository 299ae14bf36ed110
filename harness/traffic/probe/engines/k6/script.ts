import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { waitFor } from "../../../../basics/wait.js";
import type { TrafficPhase } from "../../../../record/entries.js";
import { idStemOf, type FlowSpec } from "../../../messages.js";
import { openLedger, type Flow, type Recording } from "../../ledger.js";
import { endingOf, isReplayed } from "./outcome.js";
import { runK6, spawnK6, type Point } from "./process.js";

const { K6_WRAPPER = "/logs/script/k6-wrapper.js", K6_LINGER_MS = "32000" } = process.env;
// `k6-wrapper.js` gives it to the requests of a script that asks for no connection reuse itself.
const NO_REUSE_TAG = "drainlab_no_reuse";

function environmentOf({ service, rate }: Pick<FlowSpec, "service" | "rate">): Record<string, string> {
  return { BASE_URL: `http://${service}`, DRAINLAB_RATE: String(rate) };
}

/** k6 reports a request's method but not its headers, so only the script's text can show this header. */
function namesIdempotencyKey(): boolean {
  const folder = dirname(K6_WRAPPER);
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => /\.[cm]?[jt]s$/.test(file) && statSync(join(folder, file)).isFile())
    .some((file) => /idempotency-key/i.test(readFileSync(join(folder, file), "utf8")));
}

/** Why k6 cannot load the script, if it cannot. */
export async function inspectScript(spec: Pick<FlowSpec, "service" | "rate">): Promise<string | undefined> {
  const variables = Object.entries(environmentOf(spec)).map((pair) => `--env=${pair.join("=")}`);
  const { code, output } = await spawnK6(["inspect", ...variables, K6_WRAPPER], {}).ended;
  return code === 0 ? undefined : output;
}

/** Runs the user's own script as one stream. k6 reports a request only when it has ended. */
export function startScript(spec: FlowSpec, stream: number, record: Recording): Flow {
  const ledger = openLedger(spec, [stream], record);
  const phases: { phase: TrafficPhase; atMs: number }[] = [];
  const replayed = new Set<string>();
  const hasKey = namesIdempotencyKey();
  let count = 0;
  let restart: Promise<void> | undefined;
  let isRestarting = false;
  let longestMs = 0;

  function onPoint({ data: { time, value, tags = {} } }: Point): void {
    const { status = "0", error = "", error_code: code, expected_response: expected, method = "" } = tags;
    const [endMs, startMs] = [Date.parse(time), Math.round(Date.parse(time) - value)];
    const ending = endingOf(Number(status), expected === "true", Number(code), error);
    if (ending.kind === "ok") longestMs = Math.max(longestMs, Math.round(value));
    isRestarting = false;
    if ((hasKey || isReplayed(method)) && !restart && tags[NO_REUSE_TAG] === undefined) {
      if (ledger.phase === "warm-up") return void (restart = startAgain(method));
      if (!replayed.has(method)) record({ type: "replayable", method });
      replayed.add(method);
    }
    // A request that the disruption could cut must count, even if it began in the warm-up.
    const atStart = phases.findLast(({ atMs }) => atMs <= startMs)?.phase;
    const phase = atStart ?? (ledger.phase === "disruption" ? "baseline" : "warm-up");
    const id = `${idStemOf(spec)}s${++count}`;
    const end = ledger.begin({ id, stream, phase, atMs: startMs, lateMs: 0, workMs: longestMs });
    end({ connected: value > 0, atMs: endMs, ...ending });
  }

  function start(more: Record<string, string>): ReturnType<typeof runK6> {
    const isCurrent = (): boolean => more.K6_NO_CONNECTION_REUSE !== undefined || !restart;
    const listeners = { onPoint: (point: Point) => void (isCurrent() && onPoint(point)) };
    return runK6(K6_WRAPPER, { ...environmentOf(spec), ...more }, { ledger, record }, listeners);
  }

  /** k6 resends only on a reused connection. This takes a restart, since only running shows what a script sends. */
  async function startAgain(method: string): Promise<void> {
    isRestarting = true;
    record({ type: "replay-avoided", method, stream });
    await k6.stop();
    k6 = start({ K6_NO_CONNECTION_REUSE: "true" });
  }

  let k6 = start({});
  return {
    enter(phase) {
      phases.push({ phase, atMs: Date.now() });
      ledger.enter(phase);
    },
    route: () => undefined,
    status: () => ({ ...ledger.status(), ...(isRestarting && { warm: false }) }),
    async stop() {
      await restart;
      // Stopping k6 drops its open requests, so it runs on until an unanswered connection would have timed out.
      await waitFor(() => k6.hasEnded(), { timeoutMs: Number(K6_LINGER_MS) });
      const output = await k6.stop();
      if (count === 0) record({ type: "k6-failed", detail: `The k6 script sent no request.\n${output}`.trim() });
      await ledger.stop();
    },
  };
}
