import type { Recorder } from "../../record/writer.js";
import type { Commands } from "../messages.js";
import { ProbeLost, type Channel } from "./channel.js";

const CLOCK_SAMPLES = 5;

/** One probe. */
export interface Member {
  /** From 1. */
  number: number;
  channel: Channel;
  /** Undefined for the one in the harness's own process, which sends the `url` stream and nothing else. */
  node: string | undefined;
  /** Added to its times, to put them on the first probe's clock. */
  shiftMs: number;
}

type Result<Name extends keyof Commands> = Awaited<ReturnType<Commands[Name]>>;

/** The probes of a round. They all send the same streams, and the round goes on while any in the cluster is left. */
export interface Probes {
  /** The lost ones too. */
  members: Member[];
  /** It takes up the traffic that the others are sending. */
  add(channel: Channel, node: string | undefined): Promise<void>;
  /** To one probe in the cluster. */
  ask: Channel["call"];
  /** To every probe that it concerns. Returns the answers of those that are still there. */
  tell<Name extends "start" | "enter" | "route" | "stop">(
    command: Name,
    ...args: Parameters<Commands[Name]>
  ): Promise<Result<Name>[]>;
  recordClock(): Promise<void>;
  /** Aborts with a `ProbeLost` when the last one is. */
  lost: AbortSignal;
  close(): void;
}

export const isThere = ({ channel }: Member): boolean => !channel.lost.aborted;

/** For `.catch` on a call to one probe of several. */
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

/** `recorder` is the round's. */
export function createProbes(recorder: Recorder): Probes {
  const members: Member[] = [];
  const allLost = new AbortController();
  // For each subject that has traffic, the last of each command, in the order in which a new probe needs them.
  const standing = new Map<string, Partial<Record<"start" | "route" | "enter", unknown[]>>>();
  const inCluster = (): Member[] => members.filter((member) => member.node !== undefined && isThere(member));
  let isClosed = false;

  function lead(): Member {
    allLost.signal.throwIfAborted();
    return inCluster()[0] as Member;
  }

  async function sharedClock(): ReturnType<typeof clockOf> {
    const { channel, shiftMs } = lead();
    const { offsetMs, roundTripMs } = await clockOf(channel);
    return { offsetMs: offsetMs + shiftMs, roundTripMs };
  }

  async function pass({ channel, number, node }: Member, command: keyof Commands, args: unknown[]): Promise<unknown> {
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
      const member = { number: members.length + 1, channel, node, shiftMs };
      members.push(member);
      channel.lost.addEventListener("abort", () => {
        const reason = channel.lost.reason as ProbeLost;
        if (inCluster().length === 0) allLost.abort(reason);
        else if (!isClosed)
          recorder.write("harness", { type: "probe-lost", probe: member.number, detail: reason.message });
      });
      const calls = [...standing.values()].flatMap((last) =>
        (["start", "route", "enter"] as const).flatMap((command) =>
          last[command] ? pass(member, command, last[command]) : [],
        ),
      );
      await Promise.all(calls);
    },

    ask: (command, ...args) => lead().channel.call(command, ...args),

    async tell(command, ...args) {
      const [first] = args;
      const subject = typeof first === "string" ? first : first.subject;
      if (command === "stop") standing.delete(subject);
      else if (command === "start" || standing.has(subject))
        standing.set(subject, { ...standing.get(subject), [command]: args });
      const answers = await Promise.all(members.filter(isThere).map((member) => pass(member, command, args)));
      allLost.signal.throwIfAborted();
      return answers.filter((answer) => answer !== undefined) as never;
    },

    recordClock: async () => recorder.write("harness", { type: "clock", ...(await sharedClock()) }),

    close() {
      isClosed = true;
      for (const { channel } of members) channel.close();
    },
  };
}
