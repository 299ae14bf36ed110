import { expect, test } from "vitest";
import { insert, judge, record } from "../../testing/record.js";
import { AT, KILLED, timeOf, trialOf, type Script } from "../../testing/script.js";

const SIGNAL = AT.deletion + 3000;
const EXIT = AT.gone - 500;

interface Lasting {
  fromMs?: number;
  toMs: number;
  pod?: string;
  link?: number;
  end?: object;
}

/** The quick requests of the usual record, in `protocol`, and these lasting streams beside them. */
function withStreams(protocol: string, streams: Lasting[], script: Script = {}, rules = {}) {
  const { traffic } = trialOf();
  const own = { ...traffic, ...rules, streams: traffic.streams.map((it) => ({ ...it, protocol })) };
  let written = record({ ...script, trial: { repeat: 1, traffic: own, ...script.trial } });
  const add = (source, atMs, entry) => (written = insert(written, "own", source, atMs, entry));
  streams.forEach(({ fromMs = 1000, toMs, pod = "a", link = 9, end }, index) => {
    const id = `l${index + 1}`;
    add("probe", fromMs, { type: "start", id, stream: 0, phase: "lasting", lateMs: 0, workMs: 0, link });
    if (!end?.phase) add("probe", fromMs + 20, { type: "opened", id });
    add("probe", toMs, { type: "end", id, pod: `${pod}-1`, localPort: 50_000 + index, ...end });
    add("app", fromMs, { type: "request", id, pod: `${pod}-1` });
  });
  add("probe", AT.end, { type: "totals", started: streams.length });
  return written;
}

const exited = (written, code: number) =>
  insert(written, "own", "kubernetes", EXIT, {
    type: "container-exit",
    pod: "a-1",
    container: "container-0",
    code,
    exitedAtMs: timeOf(1, EXIT),
  });

test("a clean close passes, and is reported with the time to reconnect and the protocol", () => {
  const streams = [
    { toMs: SIGNAL + 5, end: { notLost: "1001" } },
    { fromMs: SIGNAL + 10, toMs: AT.end, pod: "new" },
  ];
  const result = judge(withStreams("websocket", streams));
  expect(result).toMatchObject({ verdict: "pass", proof: { covers: ["WebSocket"], inFlightAtSignal: 1 } });
  expect(result.streams[0]).toMatchObject({ errors: {}, notLost: { 1001: 1 }, reconnectMs: 20 });
});

test.each([
  ["no stream", []],
  ["a stream that had ended", [{ toMs: 7000, end: { notLost: "1000" } }]],
  ["a stream to another pod", [{ toMs: AT.end, pod: "new" }]],
])("%s is no pass", (_, streams) => {
  const reason = expect.stringContaining("No stream or call is known to have been open");
  expect(judge(withStreams("websocket", streams))).toMatchObject({
    verdict: "inconclusive",
    inconclusiveReasons: [reason],
  });
});

test("a unary call in flight at the signal is enough", () => {
  const requests = [{ atMs: SIGNAL - 1000, workMs: 4000, pod: "a" }];
  expect(judge(withStreams("grpc", [], { requests }))).toMatchObject({ verdict: "pass", proof: { covers: ["gRPC"] } });
});

test.each([
  ["websocket", "1006", "cut-in-flight"],
  ["websocket", "1011", "error-while-stopping"],
  ["grpc", "UNAVAILABLE", "error-while-stopping"],
  ["grpc", "NO_STATUS", "cut-in-flight"],
  ["grpc", "RST_CANCEL", "cut-in-flight"],
  ["sse", "NO_LAST_EVENT", "cut-in-flight"],
  ["sse", "ID_GAP", "not-resumed"],
])("a stream of %s that began in the warm-up and ends with %s is lost to %s", (protocol, error, cause) => {
  const result = judge(exited(withStreams(protocol, [{ toMs: EXIT, end: { error } }]), 0));
  expect(result).toMatchObject({ verdict: "fail", causes: { [cause]: 1 }, longestOutageMs: 0, caveats: [] });
  expect(result.streams[0].errors).toEqual({ [error]: 1 });
});

test("a stream that is cut before the disruption spoils the baseline", () => {
  const result = judge(withStreams("websocket", [{ toMs: 4000, end: { error: "1006" } }]));
  expect(result).toMatchObject({ verdict: "inconclusive", inconclusiveReasons: [expect.stringContaining("1 × 1006")] });
});

test("a stream that holds its pod until SIGKILL is a finding, and every fix says to end it", () => {
  const cut = withStreams("websocket", [{ toMs: EXIT, end: { error: "1006" } }], { pod: KILLED });
  const { findings } = judge(
    insert(exited(cut, 137), "own", "app", SIGNAL, { type: "stopped-listening", pod: "a-1", line: 99 }),
  );
  expect(findings.map(({ id }) => id)).toEqual(["stream-held-pod", "sigkill", "killed"]);
  for (const { fix } of findings) expect(fix).toMatch(/close every WebSocket with 1001/);
});

test("a stream that outlives its pod with no end is no pass", () => {
  const { inconclusiveReasons } = judge(withStreams("sse", [{ toMs: AT.end }]));
  expect(inconclusiveReasons).toEqual([expect.stringContaining("left a stream that never ended")]);
});

test("a refusal is reported and not counted, unless new pods still refuse", () => {
  const open = { toMs: SIGNAL + 5, end: { notLost: "OK" } };
  const refusedAt = (fromMs) => ({
    fromMs,
    toMs: fromMs + 1,
    end: { pod: undefined, phase: "turned-away", notLost: "REFUSED_STREAM" },
  });
  const [early, late, none] = [[refusedAt(SIGNAL)], [refusedAt(AT.gone + 2000)], []].map((more) =>
    judge(withStreams("grpc", [open, ...more])),
  );
  expect(early.verdict).toBe("pass");
  expect(early.streams[0]).toMatchObject({ sent: none.streams[0].sent, notLost: { REFUSED_STREAM: 1 } });
  expect(late.inconclusiveReasons).toEqual([expect.stringContaining("turned 1 request away (REFUSED_STREAM)")]);
});

test("a stream that is to resume passes only if one did, and its repeats are reported", () => {
  const streams = [
    { toMs: SIGNAL + 5, end: { notLost: "END" } },
    { fromMs: SIGNAL + 600, toMs: AT.end, pod: "new" },
  ];
  const written = withStreams("sse", streams, {}, { resumes: true });
  expect(judge(written).inconclusiveReasons).toEqual([expect.stringContaining("--resumes was not tested")]);
  const resumed = (atOnce) =>
    judge(insert(written, "own", "probe", SIGNAL + 700, { type: "resumed", id: "l2", repeats: 3, atOnce }));
  expect(resumed(false).verdict).toBe("inconclusive");
  const result = resumed(true);
  expect([result.verdict, result.streams[0].notLost]).toEqual(["pass", { END: 1, REPEATED_ID: 3 }]);
});

test("a gRPC server whose graceful stop lacked time is told to raise the grace period, and not to change its handler", () => {
  const { findings } = judge(withStreams("grpc", [], { pod: KILLED, settings: { onSignal: "close" } }));
  expect(findings).toMatchObject([
    { id: "sigkill", fix: expect.stringMatching(/^Leave time for the hook and then the longest request:/) },
  ]);
});
