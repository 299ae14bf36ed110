import type { Recorder } from "../../record/writer.js";
import type { Commands } from "../messages.js";
import { ProbeLost, type Channel } from "./channel.js";

const CLOCK_SAMPLES = 5;

export interface Probe {
  /** Probes are numbered from 1. */
  number: number;
  channel: Channel;
  /** Undefined for the one in the harness's own process, which sends the `url` stream and nothing else. */
  node: string | undefined;
  /** Adding this to its times puts them on the first probe's clock. */
  shiftMs: number;
}

/** The probes of a round all send the same streams. The round goes on while any probe in the cluster is left. */
export interface Probes {
  /** Lost probes stay in the list. */
  members: Probe[];
  /** The new probe starts the traffic that the others are sending. */
  add(channel: Channel, node: string | undefined): Promise<void>;
  /** Calls one probe in the cluster. */
  callOne: Channel["call"];
  /** Calls every probe, and returns the answers of those that are not lost. */
  callAll<Name extends "start" | "enter" | "route" | "holdAnew" | "windDown" | "stop">(
    command: Name,
    ...args: Parameters<Commands[Name]>
  ): Promise<Awaited<ReturnType<Commands[Name]>>[]>;
  recordClock(): Promise<void>;
  /** Aborts with a `ProbeLost` when the last probe in the cluster is lost. */
  lost: AbortSignal;
  close(): void;
}

export const isAlive = ({ channel }: Probe): boolean => !channel.lost.aborted;

/** Use it in `.catch` on a call to one of several probes, since the round survives that probe's loss. */
export function ignoreLoss(error: unknown): undefined {
  if (!(error instanceof ProbeLost)) throw error;
}

/** The quickest of a few pings tells best how far a probe's clock is from ours. */
async function clockOf(channel: Channel): Promise<{ offsetMs: number; roundTripMs: number }> {
  let best = { offsetMs: 0, roundTripMs: Infinity };
  for (let sample = 0; sample < CLOCK_SAMPLES; sample++) {
    const sentMs = Date.now();
    const theirMs = await channel.call("now");
    const roundTripMs = Date.now() - sentMs;
    if (roundTripMs < best.roundTripMs)
      best = { offsetMs: Math.round(theirMs - sentMs - roundTripMs / 2), roundTripMs };
  }
  return best;
}

export function createProbes(roundRecorder: Recorder): Probes {
  const members: Probe[] = [];
  const allLost = new AbortController();
  // For each subject that has traffic, a new probe needs the last call of each of these commands, in this order.
  const lastCalls = new Map<string, Partial<Record<"start" | "route" | "enter", unknown[]>>>();
  const inCluster = (): Probe[] => members.filter((probe) => probe.node !== undefined && isAlive(probe));
  let isClosed = false;

  function firstAlive(): Probe {
    allLost.signal.throwIfAborted();
    return inCluster()[0] as Probe;
  }

  async function sharedClock(): ReturnType<typeof clockOf> {
    const { channel, shiftMs } = firstAlive();
    const { offsetMs, roundTripMs } = await clockOf(channel);
    return { offsetMs: offsetMs + shiftMs, roundTripMs };
  }

  async function callOn({ channel, number, node }: Probe, command: keyof Commands, args: unknown[]): Promise<unknown> {
    const [spec] = args as Parameters<Commands["start"]>;
    const own =
      command === "start" ? [{ ...spec, probe: number, url: node === undefined ? spec.url : undefined }] : args;
    return channel.call(command, ...(own as never)).catch(ignoreLoss);
  }

  return {
    members,
    lost: allLost.signal,

    async add(channel, node) {
      const shiftMs = members.length > 0 ? (await sharedClock()).offsetMs - (await clockOf(channel)).offsetMs : 0;
      channel.lost.throwIfAborted();
      if (isClosed) return channel.close();
      const probe = { number: members.length + 1, channel, node, shiftMs };
      members.push(probe);
      channel.lost.addEventListener("abort", () => {
        const reason = channel.lost.reason as ProbeLost;
        if (inCluster().length === 0) allLost.abort(reason);
        else if (!isClosed)
          roundRecorder.write("harness", { type: "probe-lost", probe: probe.number, detail: reason.message });
      });
      const calls = [...lastCalls.values()].flatMap((last) =>
        (["start", "route", "enter"] as const).flatMap((command) =>
          last[command] ? callOn(probe, command, last[command]) : [],
        ),
      );
      await Promise.all(calls);
    },

    callOne: (command, ...args) => firstAlive().channel.call(command, ...args),

    async callAll(command, ...args) {
      const [first] = args;
      const subject = typeof first === "string" ? first : first.subject;
      if (command === "stop") lastCalls.delete(subject);
      else if (command === "start" || lastCalls.has(subject))
        lastCalls.set(subject, { ...lastCalls.get(subject), [command]: args });
      const answers = await Promise.all(members.filter(isAlive).map((probe) => callOn(probe, command, args)));
      allLost.signal.throwIfAborted();
      return answers.filter((answer) => answer !== undefined) as never;
    },

    recordClock: async () => roundRecorder.write("harness", { type: "clock", ...(await sharedClock()) }),

    close() {
      isClosed = true;
      for (const { channel } of members) channel.close();
    },
  };
}
