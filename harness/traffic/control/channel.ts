import type { Readable } from "node:stream";
import { createBirpc, type BirpcReturn } from "birpc";
import { messageOf } from "../../basics/errors.js";
import { sleep } from "../../basics/wait.js";
import type { Commands } from "../messages.js";
import { ANSWER_SECONDS, lineOf, onMessages } from "../rpc.js";

/** `stop` and `sendOnce` wait for requests to end, so this is longer than the slowest request. */
export const SLOW_ANSWER_SECONDS = 200;
// A connection can die with no error and no close.
const SILENCE_MS = 15_000;
const REOPEN_EVERY_MS = 500;

export class ProbeLost extends Error {}

export interface Channel {
  call: BirpcReturn<Commands>["$call"];
  /** Aborts with a `ProbeLost`, which every call then rejects with. */
  lost: AbortSignal;
  close(): void;
}

export interface Connection {
  fromProbe: Readable;
  send(line: string): void;
  /** Resolves with the reason when the connection breaks. */
  cut: Promise<string>;
  /** Closes the connection. What has been sent still arrives, if it can. */
  hangUp(): void;
}

interface Connector {
  connect(): Promise<Connection>;
  /** Whether to connect again. `failures` counts the connections that have failed since the probe last answered. */
  mayBeThere(failures: number, signal: AbortSignal): Promise<boolean>;
}

/** Calls a probe, and reconnects whenever the connection is cut. If the first gets no answer, the probe is lost. */
export async function channelOver(connector: Connector): Promise<Channel> {
  const loss = new AbortController();
  // These calls are sent again on each new connection. The probe recognises them by their ids.
  const unanswered = new Set<object>();
  let current: (Connection & { abandon(why: string): void }) | undefined;
  let onReply: (reply: unknown) => void;
  let [replies, failures, lastCut] = [0, 0, ""];

  const rpc = createBirpc<Commands>(
    {},
    {
      on: (listener) => void (onReply = listener),
      post: (call: object) => current?.send(lineOf(call)),
      // birpc has one timeout for all commands, so `superviseCall` sets the deadlines.
      timeout: -1,
      onRequest: superviseCall,
    },
  );

  async function superviseCall(call: { m: string }, send: () => Promise<unknown>): Promise<void> {
    loss.signal.throwIfAborted();
    const isSlow = call.m === "stop" || call.m === "sendOnce";
    const seconds = isSlow ? SLOW_ANSWER_SECONDS : ANSWER_SECONDS;
    const giveUp = (): void => lose(`it did not answer for ${seconds} s${lastCut && `: ${lastCut}`}`);
    const deadline = setTimeout(giveUp, seconds * 1000);
    let before = { current, replies };
    const silence = setInterval(() => {
      if (!isSlow && replies > 0 && before.replies === replies && before.current === current)
        current?.abandon("its connection fell silent");
      before = { current, replies };
    }, SILENCE_MS);
    unanswered.add(call);
    try {
      await send();
    } catch (error) {
      throw error instanceof ProbeLost ? error : new Error(`The probe refused ${call.m}: ${(error as Error).message}`);
    } finally {
      clearTimeout(deadline);
      clearInterval(silence);
      unanswered.delete(call);
    }
  }

  /** Only the first reason counts. A later call tells the probe again, in case there was no connection at first. */
  function lose(why: string): void {
    loss.abort(new ProbeLost(why));
    void rpc.$callEvent("stopAll");
    current?.abandon(why);
    void rpc.$rejectPendingCalls(({ reject }) => reject(loss.signal.reason));
  }

  /** Returns the reason when the connection is cut. */
  async function use(connection: Connection): Promise<string> {
    onMessages(connection.fromProbe, (reply) => {
      [replies, failures, lastCut] = [replies + 1, 0, ""];
      onReply(reply);
    });
    const why = await new Promise<string>((abandon) => {
      current = { ...connection, abandon };
      void connection.cut.then(abandon);
      if (loss.signal.aborted) lose("");
      else for (const call of unanswered) connection.send(lineOf(call));
    });
    current = undefined;
    connection.hangUp();
    return why;
  }

  async function keepConnected(first: Connection): Promise<void> {
    lastCut = await use(first);
    while (replies > 0 && !loss.signal.aborted) {
      // This call's answer shows that the probe is back, and its deadline limits how long we try.
      if (failures === 0) rpc.now().catch(() => undefined);
      else await sleep(REOPEN_EVERY_MS, loss.signal);
      if (!(await connector.mayBeThere(failures, loss.signal))) break;
      failures++;
      lastCut = await connector.connect().then(use, messageOf);
    }
  }

  keepConnected(await connector.connect()).then(
    () => lose(lastCut),
    (error: unknown) => lose(`${lastCut}, and could not be reopened: ${messageOf(error)}`),
  );
  return { lost: loss.signal, call: rpc.$call, close: () => lose("its connection was closed") };
}
