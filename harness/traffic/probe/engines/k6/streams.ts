import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Stream } from "../../../../model/trial.js";
import type { Unframed } from "../../../../record/entries.js";
import { connectionsPerPod, idStemOf, NGINX_PORT, upstreamNames, type FlowSpec } from "../../../messages.js";
import { menuOf, type Work } from "../../holds.js";
import { openLedger, type End, type Flow, type Recording } from "../../ledger.js";
import { isOk, isSlow, lineOf, timeoutMsOf } from "../../protocols/http1.js";
import { errorNameOf, isReplayed } from "./answer.js";
import { ourScript, runK6 } from "./process.js";

// k6 has no limit of its own on connecting, and a request that waits holds a VU.
const DIRECT_TIMEOUT_MS = 10_000;
const MOST_VUS = 500;

/** What `k6-streams.js` logs of each request. */
type Line = { id: string; atMs: number } & (
  | { type: "start"; stream: number; workMs: number; target?: string; link?: number }
  | {
      type: "end";
      status: number;
      code: number;
      error: string;
      pod?: string;
      connected: boolean;
      ok?: number[];
      unframed?: Unframed;
    }
);

/** One scenario of `k6-streams.js`. */
function planOf(spec: FlowSpec, index: number): object {
  const { via, connection } = spec.streams[index] as Stream;
  const { quick, held, everyMs } = menuOf(spec, index);
  const requestOf = (work: Work): object => ({
    ...{ ...lineOf(work), headers: work.user?.headers, ok: work.user?.ok, isSlow: isSlow(work) },
    ...{ workMs: work.workMs, body: work.body?.toString() ?? null },
    // k6 does not tell chunks from an answer with no length, so the first answer decides which are measured.
    measuredAs: work.user?.isUnframed ? work.user.index : undefined,
    timeout: via === "service" && !work.user?.slow ? work.workMs + DIRECT_TIMEOUT_MS : timeoutMsOf(work),
  });
  const heldPerSecond = held.length > 0 ? Math.min(spec.rate / 2, (1000 * spec.replicas) / everyMs) : 0;
  const busy = (perSecond: number, works: Work[]): number =>
    (perSecond * Math.max(0, ...works.map(({ workMs }) => workMs))) / 1000;
  const connections = connectionsPerPod(spec) * spec.replicas;
  // VUs take turns and each has its own connection, so too many would let those go idle.
  const spare = via === "service" && connection === "keep-alive" ? connections + spec.rate : 11 * spec.rate;
  return {
    ...{ index, via, connection, quick: quick.map(requestOf), held: held.map(requestOf) },
    heldShare: heldPerSecond / spec.rate,
    vus: Math.min(MOST_VUS, Math.ceil(2 * busy(heldPerSecond, held) + busy(spec.rate, quick) + spare)),
    upstreams: connection === "keep-alive" ? upstreamNames(spec).slice(0, connections) : [spec.service],
  };
}

/** The streams on which k6 would hide a broken connection by sending the request again. Its connections to nginx never break. */
export function replayedStreams(spec: FlowSpec, streams: number[]): { stream: number; method: string }[] {
  return streams.flatMap((stream) => {
    const { via, connection } = spec.streams[stream] as Stream;
    if (via !== "service" || connection !== "keep-alive") return [];
    const { quick, held } = menuOf(spec, stream);
    const user = [...quick, ...held].find((work) => work.user && isReplayed(work.user.method, work.user.headers))?.user;
    return user ? { stream, method: user.method } : [];
  });
}

/** The built-in streams, with k6 to time and send them. */
export function startK6Streams(spec: FlowSpec, streams: number[], record: Recording): Flow {
  const ledger = openLedger(spec, streams, record);
  const open = new Map<string, End>();
  let isStopping = false;

  function onLog(text: string): boolean {
    if (!text.startsWith('{"type":')) return false;
    const line = JSON.parse(text) as Line;
    if (line.type === "start") {
      const { id, atMs, stream, workMs, target, link } = line;
      if (!isStopping) open.set(id, ledger.begin({ id, atMs, stream, workMs, target, link, lateMs: 0 }));
      return true;
    }
    const { id, atMs, status, code, ok, connected, unframed } = line;
    const error = status === 0 ? errorNameOf(code, line.error) : isOk(status, ok) ? undefined : String(status);
    open.get(id)?.({ error, pod: spec.requests ? undefined : line.pod, connected, unframed, atMs });
    open.delete(id);
    return true;
  }

  // A script cannot be told anything while it runs, so it asks which pod the `ingress` path picks.
  let turn = 0;
  const picker = createServer((_, response) => response.end(ledger.addresses[turn++ % ledger.addresses.length] ?? ""));
  const folder = mkdtempSync(join(tmpdir(), "k6-"));
  let giveUp: () => void;
  const hasEnded = new Promise<void>((resolve) => (giveUp = resolve));
  const running = once(picker.listen(0, "127.0.0.1"), "listening").then(() => {
    const plan = {
      ...{ idStem: idStemOf(spec), rate: spec.rate, service: spec.service, nginx: `127.0.0.1:${NGINX_PORT}` },
      picker: `127.0.0.1:${(picker.address() as AddressInfo).port}`,
      streams: streams.map((index) => planOf(spec, index)),
    };
    writeFileSync(join(folder, "plan.json"), JSON.stringify(plan));
    return runK6(
      ourScript("streams"),
      { PLAN: join(folder, "plan.json") },
      { ledger, record },
      { onLog, onEnd: giveUp },
    );
  });

  return {
    enter: ledger.enter,
    route: ledger.route,
    status: () => ledger.status(),
    async stop() {
      isStopping = true;
      const k6 = await running;
      await Promise.race([ledger.close(), hasEnded]);
      await k6.stop();
      picker.close();
      rmSync(folder, { recursive: true });
      return ledger.status();
    },
  };
}
