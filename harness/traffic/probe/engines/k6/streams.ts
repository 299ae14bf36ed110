import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PATHS } from "../../../../model/paths.js";
import { canK6Send } from "../../../../model/streams.js";
import type { Stream } from "../../../../model/trial.js";
import { connectionsPerPod, upstreamNames } from "../../../connections.js";
import { idStemOf, type FlowSpec } from "../../../messages.js";
import { openLedger, type End, type Flow, type Recording } from "../../ledger.js";
import type { Details, Work } from "../../protocols/client.js";
import { isOk, isSlow, requestLineOf, timeoutMsOf } from "../../protocols/http1/send.js";
import { mixOf } from "../../request-mix.js";
import { endingOf, isReplayed } from "./outcome.js";
import { runK6, STREAMS_SCRIPT } from "./process.js";

// k6 has no limit of its own on connecting, and a request that waits holds a VU.
const DIRECT_TIMEOUT_MS = 10_000;
const MOST_VUS = 500;

/** What `k6-streams.js` logs at the start and at the end of each request. */
type Line = { id: string; atMs: number } & (
  | { type: "start"; stream: number; workMs: number; target?: string; link?: number }
  | ({ type: "end"; status: number; code: number; error: string; ok?: number[] } & Details)
);

/** Describes one stream to `k6-streams.js`, which makes a k6 scenario of it. */
function planOf(spec: FlowSpec, index: number): object {
  const { via, connection } = spec.streams[index] as Stream;
  const isDirect = PATHS[via].proxy === "none";
  const { quick, slow, slowEveryMs, skipEvery } = mixOf(spec, index);
  const requestOf = (work: Work): object => ({
    ...requestLineOf(work),
    headers: work.user?.headers,
    ok: work.user?.ok,
    isSlow: isSlow(work),
    workMs: work.workMs,
    body: work.body?.toString() ?? null,
    // k6 cannot tell a chunked answer from one with no length, so the answer before the warm-up decides.
    measuredAs: work.user?.isUnframed ? work.user.index : undefined,
    timeout: isDirect && !work.user?.slow ? work.workMs + DIRECT_TIMEOUT_MS : timeoutMsOf(work),
  });
  const slowPerSecond = slow.length > 0 ? Math.min(spec.rate / 2, (1000 * spec.replicas) / slowEveryMs) : 0;
  const busy = (perSecond: number, works: Work[]): number =>
    (perSecond * Math.max(0, ...works.map(({ workMs }) => workMs))) / 1000;
  const connections = connectionsPerPod(spec) * spec.replicas;
  // VUs take turns and each has its own connection, so too many would let those go idle.
  const spare = isDirect && connection === "keep-alive" ? connections + spec.rate : 11 * spec.rate;
  return {
    index,
    isDirect,
    picksEndpoint: PATHS[via].routing === "endpoints",
    connection,
    quick: quick.map(requestOf),
    slow: slow.map(requestOf),
    skipEvery,
    slowShare: slowPerSecond / spec.rate,
    vus: Math.min(MOST_VUS, Math.ceil(2 * busy(slowPerSecond, slow) + busy(spec.rate, quick) + spare)),
    upstreams: connection === "keep-alive" ? upstreamNames(spec).slice(0, connections) : [spec.service],
  };
}

/** Picks the streams that k6 can send, except those on which it would hide a broken connection by resending the request. */
export function chooseK6Streams(spec: FlowSpec, streams: number[], record: Recording): number[] {
  return streams.filter((index) => {
    const stream = spec.streams[index] as Stream;
    if (!canK6Send(stream)) return false;
    // k6's connections to nginx never break.
    if (PATHS[stream.via].proxy !== "none" || stream.connection !== "keep-alive") return true;
    const { quick, slow } = mixOf(spec, index);
    const replayed = [...quick, ...slow].find(({ user }) => user && isReplayed(user.method, user.headers))?.user;
    if (replayed) record({ type: "replay-avoided", stream: index, method: replayed.method });
    return !replayed;
  });
}

/** Has k6 time and send the built-in streams. */
export function startK6Streams(spec: FlowSpec, streams: number[], nginx: string, record: Recording): Flow {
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
    const { id, atMs, status, code, error, ok, connected, unframed } = line;
    const ending = endingOf(status, isOk(status, ok), code, error);
    open.get(id)?.({ pod: spec.requests ? undefined : line.pod, connected, unframed, atMs, ...ending });
    open.delete(id);
    return true;
  }

  // A script cannot be told anything while it runs, so it asks this server for the next endpoint.
  let turn = 0;
  const picker = createServer((_, response) => response.end(ledger.addresses[turn++ % ledger.addresses.length] ?? ""));
  const folder = mkdtempSync(join(tmpdir(), "k6-"));
  const running = once(picker.listen(0, "127.0.0.1"), "listening").then(() => {
    const plan = {
      idStem: idStemOf(spec),
      rate: spec.rate,
      service: spec.service,
      nginx,
      picker: `127.0.0.1:${(picker.address() as AddressInfo).port}`,
      streams: streams.map((index) => planOf(spec, index)),
    };
    writeFileSync(join(folder, "plan.json"), JSON.stringify(plan));
    return runK6(STREAMS_SCRIPT, { PLAN: join(folder, "plan.json") }, { ledger, record }, { onLog });
  });

  return {
    enter: ledger.enter,
    route: ledger.route,
    status: ledger.status,
    async stop() {
      isStopping = true;
      const k6 = await running;
      await Promise.race([ledger.stop(), k6.ended]);
      await k6.stop();
      picker.close();
      rmSync(folder, { recursive: true });
    },
  };
}
