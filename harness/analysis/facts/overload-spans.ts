import { firstIndex } from "../digest/sorted.js";
import type { Overload, Span } from "./overload.js";

// A stall leaves routes and shutdowns behind for a while, and a delay is noticed only when it ends.
const AFTERMATH_MS = 10_000;
const FOREWARNING_MS = 2000;

/** A time in which overloads could have caused whatever happened, with the worst of them. */
export interface OverloadSpan extends Span {
  worst: Overload;
}

const worseOf = (a: Overload | undefined, b: Overload): Overload => (a && a.delayMs >= b.delayMs ? a : b);

/** In order and apart, so that they can be searched: a bad run has as many overloads as it has failures to look up. */
export function overloadSpansOf(overloads: Overload[]): OverloadSpan[] {
  const spells: OverloadSpan[] = [];
  for (const overload of overloads.toSorted((a, b) => a.fromMs - b.fromMs)) {
    const [fromMs, toMs] = [overload.fromMs - FOREWARNING_MS, overload.toMs + AFTERMATH_MS];
    const last = spells.at(-1);
    if (last && fromMs <= last.toMs) {
      last.toMs = Math.max(last.toMs, toMs);
      last.worst = worseOf(last.worst, overload);
    } else {
      spells.push({ fromMs, toMs, worst: overload });
    }
  }
  return spells;
}

/** The worst overload of the spells that touch `span`. */
export function overloadAround(spells: OverloadSpan[], span: Span): Overload | undefined {
  let index = firstIndex(spells, ({ toMs }) => toMs >= span.fromMs);
  let worst: Overload | undefined;
  for (let spell = spells[index]; spell && spell.fromMs <= span.toMs; spell = spells[++index]) {
    worst = worseOf(worst, spell.worst);
  }
  return worst;
}
