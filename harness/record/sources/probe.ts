/** What the probe sent and saw. Each probe, and k6 beside undici, writes its own `phase` and `totals`. */
import { z } from "zod";
import { flag, number, oneOf, text, type EntryOf } from "./fields.js";

export type TrafficPhase = "warm-up" | "baseline" | "disruption";

/**
 * The phase that a request began in, or else one of these.
 * - `held`: it is counted only if its outcome says something about the pod's shutdown.
 * - `lasting`: a stream that stays open through the phases.
 * - `turned-away`: the server said that it did not take it, so any client would safely try again. It is not counted.
 */
export type RequestPhase = TrafficPhase | "held" | "lasting" | "turned-away";

/** A held request lacks the end of its `head` or of its `body`, or it is one of the user's `slow` requests. */
export type HoldKind = "head" | "body" | "slow";

/** A response that ends only when its connection closes. `request` is an index into the user's requests. */
const unframed = z.object({ request: number, bytes: number });
export type Unframed = z.infer<typeof unframed>;

export const PROBE_ENTRIES = {
  phase: z.object({ phase: oneOf<TrafficPhase>() }),
  start: z.object({
    id: text,
    /** An index into the trial's streams, or -1 for a claim's single request. */
    stream: number,
    phase: oneOf<RequestPhase>(),
    lateMs: number,
    /** How long the app was asked to take. */
    workMs: number,
    target: text.optional(),
    /** Requests of a stream with the same number share a kept-alive connection, while the pod leaves it open. */
    link: number.optional(),
  }),
  end: z.object({
    id: text,
    /** Set unless a complete 2xx response arrived. */
    error: text.optional(),
    pod: text.optional(),
    /** The probe's own port, for a connection straight to a Service. It is `failedPort` if connecting failed. */
    localPort: number.optional(),
    failedPort: number.optional(),
    /** k6 reports no ports, only this. */
    connected: flag.optional(),
    /** How the server ended it, if a client loses nothing by that. */
    notLost: text.optional(),
    /** Replaces the phase of its start, so that it is not counted. */
    phase: oneOf<RequestPhase>().optional(),
  }),
  /** A lasting stream has its first sign of life. */
  opened: z.object({ id: text }),
  /**
   * The first new event after `Last-Event-ID` followed on from it, after `repeats` that the client had already had.
   * Unless it came `atOnce`, the client may have missed none while it was away.
   */
  resumed: z.object({ id: text, repeats: number, atOnce: flag }),
  /** Follows the `end` of a held request. Without `completedAfterMs`, the rest of the request was never sent. */
  held: z.object({
    id: text,
    pod: text,
    kind: oneOf<HoldKind>(),
    completedAfterMs: number.optional(),
    isSerial: z.literal(true).optional(),
  }),
  /** Follows the `end` of a request with such a response. */
  unframed: unframed.extend({ id: text }),
  /** The pod closed a connection that should have been kept alive, right after its first response. */
  "not-kept-alive": z.object({ pod: text }),
  /** The pod closed a kept-alive connection with a later response, which loses no request. */
  "told-to-close": z.object({ pod: text }),
  /** The probe that sent the request was lost, so the response is not known. */
  abandoned: z.object({ id: text }),
  /** A stopping pod of the user's accepted connections until `openAtMs`, and refused them from `closedAtMs` on. */
  listener: z.object({ pod: text, openAtMs: number.optional(), closedAtMs: number.optional() }),
  /** k6 had no free VU for that many iterations. */
  dropped: z.object({ count: number }),
  /** k6 sent a request that it silently sends again when a kept-alive connection breaks. */
  replayable: z.object({ method: text }),
  /** To prevent that, undici sent the stream in place of k6, or the script's connections were not kept alive. */
  "replay-avoided": z.object({ method: text, stream: number }),
  /** k6 ended too soon, or its script failed. */
  "k6-failed": z.object({ detail: text }),
  /** A connection that a claim left open after the request `id` has closed. */
  closed: z.object({ id: text }),
  /** The addresses that the `ingress` path uses from now on. */
  routes: z.object({ addresses: z.array(text) }),
  /** The last entry of a repeat. */
  totals: z.object({ started: number }),
};
export type ProbeEntry = EntryOf<typeof PROBE_ENTRIES>;
