/** Turns the attempts and jobs that the user's client printed into requests, so that the same rules judge them. */
import { groupBy } from "../../basics/tally.js";
import { LOSS } from "../../model/protocols.js";
import type { Recorded, TrafficPhase } from "../../record/entries.js";
import type { SentRequest } from "../../record/requests.js";
import { jobsOf, type Job } from "./jobs.js";
import type { RequestJoin } from "./request-join.js";

type Sources = Pick<Recorded, "client" | "probe" | "kubernetes">;

const JOB_PREFIX = "job.";
export const isJob = ({ id }: Pick<SentRequest, "id">): boolean => id.startsWith(JOB_PREFIX);

const ERRORS = { lost: LOSS.jobLost, restarted: LOSS.jobRestarted, "done-twice": LOSS.jobDoneTwice, done: undefined };

/** Each pod's UID and the times of its exits, by its name. A StatefulSet gives one name to several pods in turn. */
function podFinderOf({ kubernetes }: Sources): (name: string | undefined, atMs: number, repeat: number) => Found {
  const states = kubernetes.filter((entry) => entry.type === "pod");
  const exits = groupBy(
    kubernetes.filter((entry) => entry.type === "container-exit"),
    ({ pod }) => pod,
  );
  const lasts = new Map(states.map((state) => [state.pod, state]));
  const pods = [...lasts.values()].map(({ pod, name, containers, gone, repeat }) => {
    const reported = containers.map(({ exit }) => Date.parse(exit?.finishedAt ?? "") + 999).filter((ms) => ms > 0);
    const exitsMs = exits.get(pod)?.map(({ exitedAtMs }) => exitedAtMs) ?? reported;
    return { name, pod, exitsMs, lastRepeat: gone ? repeat : Infinity };
  });
  const byName = groupBy(pods, ({ name }) => name);
  return (name, atMs, repeat) => {
    const alive = byName.get(name ?? "")?.filter(({ lastRepeat }) => lastRepeat >= repeat) ?? [];
    const found = alive.find(({ exitsMs }) => exitsMs.length === 0 || exitsMs.some((ms) => ms >= atMs)) ?? alive.at(-1);
    return { pod: found?.pod, exitMs: found?.exitsMs.find((ms) => ms >= atMs) };
  };
}

interface Found {
  pod: string | undefined;
  /** Its first exit from then on. */
  exitMs: number | undefined;
}

/** Returns a `totals` for each repeat, as an engine of the probe writes one. */
export function joinClient(sources: Sources, join: RequestJoin): Recorded["probe"] {
  const findPod = sources.client.length > 0 ? podFinderOf(sources) : undefined;
  return [...groupBy(sources.client, ({ repeat }) => repeat)].flatMap(([repeat, lines]) => {
    const launch = lines.find((line) => line.type === "launched");
    if (!launch || !findPod) return [];
    const phases = sources.probe.filter((entry) => entry.type === "phase").filter((it) => it.repeat === repeat);
    const lastMs = lines.findLast(({ type }) => type === "job" || type === "settled")?.atMs ?? 0;
    const stamp = { seq: 0, repeat };
    let started = 0;

    /** What began in the warm-up counts if it was still open later, so the phase is that of its end. */
    const add = (
      id: string,
      startMs: number,
      endMs: number,
      outcome: { pod?: string; error?: string; notLost?: string },
    ): void => {
      const phase: TrafficPhase = phases.findLast(({ atMs }) => atMs <= endMs)?.phase ?? "warm-up";
      const workMs = Math.round(endMs - startMs);
      join.start({ ...stamp, type: "start", atMs: startMs, id, stream: launch.stream, phase, lateMs: 0, workMs });
      join.end({ ...stamp, type: "end", atMs: endMs, id, ...outcome });
      if (outcome.pod) join.arrived({ ...stamp, type: "request", atMs: startMs, id, pod: outcome.pod, line: 0 });
    };

    /** A job that went wrong ended, for its first worker, when that exited. */
    const addJob = ({ fate, sinceMs, starts: [first, second], finishes: [finish] }: Job): void => {
      if (fate === "unsettled") return;
      const startMs = first?.happenedMs ?? sinceMs;
      const { pod, exitMs } = findPod(first?.podName, startMs, repeat);
      const endMs = fate === "done" ? finish?.happenedMs : Math.min(exitMs ?? lastMs, second?.happenedMs ?? lastMs);
      const isAllowed = fate === "restarted" && launch.allowsRestarts;
      const outcome = isAllowed ? { notLost: ERRORS[fate] } : { error: ERRORS[fate] };
      add(`${JOB_PREFIX}${repeat}.${++started}`, startMs, Math.max(startMs, endMs ?? 0), { pod, ...outcome });
    };

    for (const { startMs, atMs, error, podName } of lines.filter((line) => line.type === "attempt"))
      add(`client.${repeat}.${++started}`, startMs, atMs, { error, pod: findPod(podName, startMs, repeat).pod });
    jobsOf(lines).forEach(addJob);
    return { ...stamp, type: "totals", atMs: launch.atMs, started } as const;
  });
}
