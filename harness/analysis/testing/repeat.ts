import { needsVictimNode, stepsOf, stopsNode, type Step } from "../../model/disruptions.js";
import type { Trial } from "../../model/trial.js";
import type { AppEntry, NodeAction, Settlement, Sources } from "../../record/entries.js";
import type { Span } from "../facts/overload.js";
import {
  AT,
  GOOD_POD,
  NODE,
  phaseAt,
  timeOf,
  STREAM,
  type PodScript,
  type RepeatScript,
  type RequestScript,
} from "./script.js";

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

function writeStop(sheet: Sheet, name: string, script: PodScript, graceSeconds: number, step: Step): void {
  const { exits, hookFailedAfterMs, priority, killingAfterMs = 0 } = script;
  const pod = uidOf(name, sheet);
  const containers = exits.map((_, index) => ({ name: `container-${index}`, restarts: 0 }));
  const state = { type: "pod", pod, name: `app-${pod}`, node: NODE, graceSeconds, priority, containers } as const;
  const deleted = { ...state, ready: false, deleting: true };
  const ended = containers.map((container, index) => {
    const exit = exits[index];
    return exit ? { ...container, exit: { reason: "Error", finishedAt: "", ...exit } } : container;
  });
  const event = (afterMs: number, reason: string): void =>
    sheet.add("kubernetes", AT.deletion + afterMs, { type: "event", object: pod, reason, message: "" });

  if (stopsNode(step)) {
    sheet.add("kubernetes", 0, { ...state, ready: true, deleting: false, gone: false });
    sheet.add("kubernetes", AT.gone, { type: "endpoints", endpoints: [] });
  } else {
    sheet.add("kubernetes", AT.deletion, { ...deleted, gone: step === "force-delete" });
  }
  if (step === "power-cut") return;

  event(killingAfterMs, "Killing");
  if (hookFailedAfterMs !== null) event(hookFailedAfterMs, "FailedPreStopHook");
  if (step === "force-delete" || step === "poweroff") {
    const exitedAtMs = timeOf(sheet.repeat, AT.gone - 500);
    for (const [index, exit] of exits.entries()) {
      const which = { pod, container: `container-${index}` };
      if (exit)
        sheet.add("kubernetes", AT.gone - 500, { type: "container-exit", ...which, code: exit.code, exitedAtMs });
    }
  } else {
    sheet.add("kubernetes", AT.gone, { ...deleted, gone: true, containers: ended });
  }
  sheet.add("harness", AT.gone, { type: "log-ended", pod });
}

/** What a step writes besides its pods' stopping. It acts at `fromMs`, and a node that it stops is off at `toMs`. */
function writeStep(sheet: Sheet, round: Sheet, step: Step, { fromMs, toMs }: Span, settlement: Settlement): void {
  const act = (atMs: number, action: NodeAction): void =>
    round.add("harness", atMs, { type: "node-action", node: NODE, action });
  if (step === "drain") act(0, "cordon");
  if (stopsNode(step)) {
    act(fromMs, step);
    act(toMs, "off");
  }
  sheet.add("harness", stopsNode(step) ? toMs + 3000 : toMs, { type: "settlement", ...settlement });
}

/** Each stream sends a request a second, to `a` and `b` in turn until they are deleted. A chain's second step finds no pod. */
export function writeRepeat(sheet: Sheet, round: Sheet, script: RepeatScript, { disruption, settings }: Trial): void {
  const [step = "rollout", second] = stepsOf(disruption);
  const { settlement = { outcome: "settled" } } = script;
  const pods = { a: { ...GOOD_POD, ...script.pod }, b: GOOD_POD };
  const steady = SECONDS.flatMap((second) =>
    Object.values(STREAM).map((stream): RequestScript => {
      const [atMs, turn] = [second * 1000 + 500, second % 2 === 0 ? ("a" as const) : ("b" as const)];
      return { atMs, stream, pod: atMs < pods[turn].servesUntilMs ? turn : "new" };
    }),
  );
  const requests = [...steady, ...(script.requests ?? [])];

  writeTraffic(sheet, requests);
  for (const port of [40_000, 40_001]) sheet.add("conntrack", 0, { type: "connection", port, address: "10.0.0.1" });
  const stopping = Object.entries(pods).slice(0, step === "rollout" ? 2 : 1);
  const inject = (atMs: number, step: Step, victims: string[]): void =>
    sheet.add("harness", atMs, { type: "injected", victims, step, node: needsVictimNode(step) ? NODE : undefined });
  inject(
    AT.disruption,
    step,
    stopping.map(([name]) => uidOf(name, sheet)),
  );
  for (const [name, pod] of script.pod === null ? [] : stopping) {
    writeLog(sheet, name, step === "power-cut" ? { ...pod, signalAfterMs: null, exits: [] } : pod, requests);
    writeStop(sheet, name, pod, settings.graceSeconds, step);
  }
  writeStep(sheet, round, step, { fromMs: AT.deletion, toMs: AT.gone }, settlement);
  if (!second || settlement.outcome !== "settled") return;
  inject(AT.gone + 1000, second, []);
  writeStep(sheet, round, second, { fromMs: AT.gone + 1000, toMs: AT.gone + 2000 }, settlement);
}

export function writeControl(sheet: Sheet, { control = [] }: RepeatScript): void {
  writeTraffic(sheet, [...SECONDS.map((second) => ({ atMs: second * 1000 + 500 })), ...control]);
}
