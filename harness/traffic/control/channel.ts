import { randomUUID } from "node:crypto";
import type { Readable } from "node:stream";
import { messageOf } from "../../errors.js";
import { sleep } from "../../wait.js";
import type { Commands, Reply } from "../messages.js";
import { ANSWER_SECONDS, lineOf, onMessages, type Message } from "../session.js";

// Longer than the slowest request that these can have to wait for.
export const SLOW_ANSWER_SECONDS = 200;
// A connection can die without a word.
const SILENCE_MS = 15_000;
const REOPEN_EVERY_MS = 500;

export class ProbeLost extends Error {}

export interface Channel {
  call<Name extends keyof Commands>(
    command: Name,
    ...args: Parameters<Commands[Name]>
  ): Promise<Awaited<ReturnType<Commands[Name]>>>;
  /** Aborts with a `ProbeLost`, which every call then rejects with. */
  lost: AbortSignal;
  close(): void;
}

export interface Connection {
  fromProbe: Readable;
  send(line: string): void;
  /** Resolves with why it broke. */
  cut: Promise<string>;
  /** What has been sent still arrives, if it can. */
  hangUp(): void;
}

export interface Route {
  connect(): Promise<Connection>;
  /** Asked before each new connection, with the number that have failed since the probe last answered. */
  mayBeThere(failures: number, signal: AbortSignal): Promise<boolean>;
}

/** Speaks the protocol over one connection after another. If the first gets no answer, the channel is lost. */
export async function channelOver(route: Route): Promise<Channel> {
  const session = randomUUID();
  const loss = new AbortController();
  const waiting = new Map<number, { line: string; settle(reply: Reply | undefined): void }>();
  let current: (Connection & { abandon(why: string): void }) | undefined;
  let [calls, replies, failures, lastCut] = [0, 0, 0, ""];

  function lose(why: string): void {
    if (loss.signal.aborted) return;
    loss.abort(new ProbeLost(why));
    current?.send(lineOf({ goodbye: true } satisfies Message));
    current?.abandon(why);
    for (const call of waiting.values()) call.settle(undefined);
  }

  /** Returns when it is cut, with why. */
  async function use(connection: Connection): Promise<string> {
    onMessages<Reply>(connection.fromProbe, (reply) => {
      [replies, failures, lastCut] = [replies + 1, 0, ""];
      waiting.get(reply.id)?.settle(reply);
    });
    const why = await new Promise<string>((abandon) => {
      current = { ...connection, abandon };
      void connection.cut.then(abandon);
      if (loss.signal.aborted) {
        connection.send(lineOf({ goodbye: true } satisfies Message));
        abandon("");
      } else for (const { line } of waiting.values()) connection.send(line);
    });
    current = undefined;
    connection.hangUp();
    return why;
  }

  async function keepConnected(first: Connection): Promise<void> {
    lastCut = await use(first);
    while (replies > 0 && !loss.signal.aborted) {
      // Its answer shows that the probe is back, and its deadline ends the trying.
      if (failures === 0) call("now").catch(() => undefined);
      else await sleep(REOPEN_EVERY_MS, loss.signal);
      if (!(await route.mayBeThere(failures, loss.signal))) break;
      failures++;
      lastCut = await route.connect().then(use, messageOf);
    }
  }

  const call: Channel["call"] = async (command, ...args) => {
    loss.signal.throwIfAborted();
    const id = ++calls;
    const isSlow = command === "stop" || command === "sendOnce";
    const seconds = isSlow ? SLOW_ANSWER_SECONDS : ANSWER_SECONDS;
    const deadline = setTimeout(
      () => lose(`it did not answer for ${seconds} s${lastCut && `: ${lastCut}`}`),
      seconds * 1000,
    );
    let before = { current, replies };
    const silence = setInterval(() => {
      if (!isSlow && replies > 0 && before.replies === replies && before.current === current)
        current?.abandon("its connection fell silent");
      before = { current, replies };
    }, SILENCE_MS);
    const reply = await new Promise<Reply | undefined>((settle) => {
      const line = lineOf({ session, id, command, args } satisfies Message);
      waiting.set(id, { line, settle });
      current?.send(line);
    });
    clearTimeout(deadline);
    clearInterval(silence);
    waiting.delete(id);
    if (!reply) throw loss.signal.reason;
    if (reply.error !== undefined) throw new Error(`The probe refused ${command}: ${reply.error}`);
    return reply.result as never;
  };

  keepConnected(await route.connect()).then(
    () => lose(lastCut),
    (error: unknown) => lose(`${lastCut}, and could not be reopened: ${messageOf(error)}`),
  );
  return { lost: loss.signal, call, close: () => lose("its connection was closed") };
}
