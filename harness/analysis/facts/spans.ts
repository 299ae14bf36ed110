import type { Span } from "./overload.js";

export const overlaps = (a: Span, b: Span): boolean => a.toMs >= b.fromMs && a.fromMs <= b.toMs;
export const includes = (span: Span, atMs: number): boolean => atMs >= span.fromMs && atMs <= span.toMs;

/** The same times, as spans that are in order and do not overlap. */
export function joined(spans: readonly Span[]): Span[] {
  const all: Span[] = [];
  for (const { fromMs, toMs } of spans.toSorted((a, b) => a.fromMs - b.fromMs)) {
    const last = all.at(-1);
    if (last && fromMs <= last.toMs) last.toMs = Math.max(last.toMs, toMs);
    else all.push({ fromMs, toMs });
  }
  return all;
}
