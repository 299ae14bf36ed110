/** What the protocols of lasting streams share: their deadlines, and a visit that only opens one. */
import { LOSS, type Dialect } from "../../../model/protocols.js";
import type { Client, Details, Ending, Memory, Opener, Outcome, Request, Send, Watcher } from "./client.js";
import { dial, type Alpn, type Line } from "./line.js";

/** The same as for the answer to a request. */
export const OPENING_MS = 20_000;
// A server gets this long to answer our goodbye.
const GOODBYE_MS = 2000;

/** One stream on its own connection, as its protocol reports it. */
export interface Life extends Pick<Watcher, "onResumed"> {
  line: Line;
  memory: Memory;
  /** The server has accepted the stream, which is open from its first sign of life on. */
  accept(pod: string | undefined): void;
  beat(): void;
  /** Only the first call counts. */
  end(ending: Ending & Details): void;
}

/** Begins the stream, and returns a function that ends it politely. */
export type Speak = (life: Life, request: Request, origin: string) => () => void;

export function openerOf(dialect: Dialect, alpn: Alpn, speak: Speak): Opener {
  const { silenceSeconds } = dialect;
  return (origin, request, watcher) => {
    const line = dial(origin, dialect, alpn);
    let state: "opening" | "open" | "ended" = "opening";
    let pod: string | undefined;
    let resolve: (outcome: Outcome) => void;
    const outcome = new Promise<Outcome>((done) => (resolve = done));
    const giveUpAfter = (ms: number, code: string): NodeJS.Timeout =>
      setTimeout(() => end({ kind: "broken", code }), ms);
    let deadline: NodeJS.Timeout | undefined = giveUpAfter(OPENING_MS, "TIMEOUT");

    function end(ending: Ending & Details): void {
      if (state === "ended") return;
      const wasNeverOpen = state === "opening" && ending.kind === "ok";
      state = "ended";
      clearTimeout(deadline);
      const own: Ending = wasNeverOpen ? { kind: "turned-away", notLost: ending.notLost ?? "LEFT" } : ending;
      resolve({ pod, ...line.ports(), ...own });
      goodbye();
      setTimeout(() => line.socket.destroy(), ending.kind === "ok" ? GOODBYE_MS : 0).unref();
    }

    function beat(): void {
      if (state === "opening") {
        state = "open";
        clearTimeout(deadline);
        deadline = silenceSeconds === undefined ? undefined : giveUpAfter(silenceSeconds * 1000, LOSS.silence);
        watcher.onOpen(pod);
      }
      if (state !== "open") return;
      deadline?.refresh();
      watcher.onLife?.();
    }

    const { memory, onResumed } = watcher;
    const goodbye = speak({ line, memory, onResumed, accept: (it) => (pod = it), beat, end }, request, origin);
    return { outcome, leave: () => end({ kind: "ok" }) };
  };
}

/** Each request opens a stream, and leaves at its first sign of life. That tests how new streams are routed. */
export function visitorOf(open: Opener): Client {
  const fresh =
    (origin: string): Send =>
    (request) => {
      const stream = open(origin, request, { memory: {}, onOpen: () => stream.leave() });
      return stream.outcome;
    };
  return { fresh, keptAlive: (origin) => ({ send: fresh(origin), close: () => undefined }) };
}
