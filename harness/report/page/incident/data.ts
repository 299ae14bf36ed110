import type { Span } from "../../../analysis/facts/overload.js";
import type { FailureMark } from "../../../model/incident.js";
import type { Cause } from "../../../model/result.js";

/** A failure group, as its marks show it. */
export interface MarkKind {
  cause: Cause;
  /** The cause, or those that the evidence cannot tell apart. */
  name: string;
  title: string;
  occasion: string;
  isAtStopOrStart: boolean;
}

export type Mark = Omit<FailureMark, "pod">;

export interface Lane {
  name: string;
  remark: string;
  /** The lines of its tooltip. The first is its full name. */
  details: string[];
  marks: Mark[];
  answering?: Span;
  /** Requests came, and it did not answer yet, or any more. */
  unanswered?: Span[];
  deletedAtMs?: number;
  cutAtMs?: number;
  lag?: Span & { isMeasured: boolean; text: string };
  /** The time around its stop or start. */
  zoom?: Span;
}

/** The data of one episode that is embedded in the page, for its script to draw. */
export interface EpisodeChart extends Span {
  /** By a mark's `group`. */
  kinds: Record<number, MarkKind>;
  lanes: Lane[];
}
