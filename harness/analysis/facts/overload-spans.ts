import { firstIndex } from "../digest/sorted.js";
import type { Overload, Span } from "./overload.js";

// Routes and shutdowns lag for a while after a stall, and a delay is noticed only when it ends.
const AFTER_MS = 10_000;
const BEFORE_MS = 2000;

/** A time in which overloads could have caused whatever happened, with the worst of them. */
export interface OverloadSpan extends Span {
  worst: Overload;
}

const worseOf = (a: Overload | undefined, b: Overload): Overload => (a && a.delayMs >= b.delayMs ? a : b);

/** The spans are sorted and do not overlap, for a binary search: a bad run has as many overloads as failures. */
export function overloadSpansOf(overloads: Overload[]): OverloadSpan[] {
  const spans: OverloadSpan[] = [];
  for (const overload of overloads.toSorted((a, b) => a.fromMs - b.fromMs)) {
    const [fromMs, toMs] = [overload.fromMs - BEFORE_MS, overload.toMs + AFTER_MS];
    const last = spans.at(-1);
    if (last && fromMs <= last.toMs) {
      last.toMs = Math.max(last.toMs, toMs);
      last.worst = worseOf(last.worst, overload);
    } else {
      spans.push({ fromMs, toMs, worst: overload });
    }
  }
  return spans;
}

/** The worst overload of the spans that touch `span`. */
export function overloadAround(spans: OverloadSpan[], span: Span): Overload | undefined {
  let index = firstIndex(spans, ({ toMs }) => toMs >= span.fromMs);
  let worst: Overload | undefined;
  for (let next = spans[index]; next && next.fromMs <= span.toMs; next = spans[++index]) {
    worst = worseOf(worst, next.worst);
  }
  return worst;
}
