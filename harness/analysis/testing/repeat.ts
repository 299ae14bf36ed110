import type { AppEntry, Sources } from "../../record/entries.js";
import { AT, GOOD_POD, phaseAt, STREAM, type PodScript, type RepeatScript, type RequestScript } from "./script.js";

/** One repeat of one folder, as it is being written. */
export interface Sheet {
  repeat: number;
  add<Source extends keyof Sources>(source: Source, atMs: number, entry: Sources[Source]): void;
}

const WORK_MS = 100;
const SECONDS = Array.from({ length: AT.end / 1000 }, (_, second) => second);

const uidOf = (pod: string, { repeat }: Sheet): string => `${pod}-${repeat}`;
const idOf = (index: number, { repeat }: Sheet): string => `r${repeat}-${index}`;

function writeTraffic(sheet: Sheet, requests: RequestScript[]): void {
  for (const atMs of [0, AT.baseline, AT.disruption]) sheet.add("probe", atMs, { type: "phase", phase: phaseAt(atMs) });
  requests.forEach(
    ({ atMs, stream = STREAM.service, workMs = WORK_MS, tookMs = workMs, lateMs = 0, error, pod }, index) => {
      const id = idOf(index, sheet);
      sheet.add("probe", atMs, { type: "start", id, stream, phase: phaseAt(atMs), lateMs, workMs });
      if (tookMs === null) return;
      sheet.add("probe", atMs + tookMs, { type: "end", id, error, pod: pod && uidOf(pod, sheet) });
      if (stream !== STREAM.ingress) return;
      const times = { connectTime: "0.001", headerTime: pod ? "0.100" : "-" };
      sheet.add("nginx", atMs + tookMs, {
        type: "request",
        id,
        status: Number(error ?? 200),
        upstream: "10.0.0.1:8080",
        ...times,
      });
    },
  );
  const lastMs = Math.max(AT.end, ...requests.map(({ atMs, tookMs }) => atMs + (tookMs ?? WORK_MS)));
  sheet.add("probe", lastMs, { type: "totals", started: requests.length });
}

function writeLog(sheet: Sheet, name: string, script: PodScript, requests: RequestScript[]): void {
  const { pid, hasHandler, signalAfterMs, exits } = script;
  const lines: { atMs: number; type: AppEntry["type"]; [field: string]: unknown }[] = [
    { atMs: 0, type: "listening", pid, hasHandler },
  ];
  requests.forEach(({ atMs, pod }, index) => {
    if (pod === name) lines.push({ atMs, type: "request", id: idOf(index, sheet) });
  });
  if (signalAfterMs !== null) lines.push({ atMs: AT.deletion + signalAfterMs, type: "signal", signal: "SIGTERM" });
  if (exits[0]?.code === 0) lines.push({ atMs: AT.gone - 500, type: "exit", code: 0 });
  lines
    .sort((a, b) => a.atMs - b.atMs)
    .forEach(({ atMs, ...fields }, index) =>
      sheet.add("app", atMs, { ...fields, pod: uidOf(name, sheet), line: index + 1 } as AppEntry),
    );
}

function writeStop(sheet: Sheet, name: string, { exits, hookFailedAfterMs }: PodScript, graceSeconds: number): void {
  const pod = uidOf(name, sheet);
  const state = { type: "pod", pod, name: `app-${pod}`, ready: false, deleting: true, graceSeconds } as const;
  const running = exits.map((_, index) => ({ name: `container-${index}`, restarts: 0 }));
  const ended = running.map((container, index) => {
    const exit = exits[index];
    return exit ? { ...container, exit: { reason: "Error", finishedAt: "", ...exit } } : container;
  });
  const event = (afterMs: number, reason: string): void =>
    sheet.add("kubernetes", AT.deletion + afterMs, { type: "event", object: pod, reason, message: "" });

  sheet.add("kubernetes", AT.deletion, { ...state, gone: false, containers: running });
  event(0, "Killing");
  if (hookFailedAfterMs !== null) event(hookFailedAfterMs, "FailedPreStopHook");
  sheet.add("kubernetes", AT.gone, { ...state, gone: true, containers: ended });
  sheet.add("harness", AT.gone, { type: "log-ended", pod });
}

/** Each stream sends a request a second, to `a` and `b` in turn until they are deleted. */
export function writeRepeat(sheet: Sheet, script: RepeatScript, graceSeconds: number): void {
  const pods = { a: { ...GOOD_POD, ...script.pod }, b: GOOD_POD };
  const steady = SECONDS.flatMap((second) =>
    Object.values(STREAM).map((stream): RequestScript => {
      const [atMs, turn] = [second * 1000 + 500, second % 2 === 0 ? ("a" as const) : ("b" as const)];
      return { atMs, stream, pod: atMs < pods[turn].servesUntilMs ? turn : "new" };
    }),
  );
  const requests = [...steady, ...(script.requests ?? [])];

  writeTraffic(sheet, requests);
  sheet.add("harness", AT.disruption, { type: "injected", victims: Object.keys(pods).map((pod) => uidOf(pod, sheet)) });
  for (const [name, pod] of script.pod === null ? [] : Object.entries(pods)) {
    writeLog(sheet, name, pod, requests);
    writeStop(sheet, name, pod, graceSeconds);
  }
  sheet.add("harness", AT.gone, { type: "settlement", ...(script.settlement ?? { outcome: "settled" }) });
}

export function writeControl(sheet: Sheet, { control = [] }: RepeatScript): void {
  writeTraffic(sheet, [...SECONDS.map((second) => ({ atMs: second * 1000 + 500 })), ...control]);
}
