import { judgeClaim } from "../../analysis/claim.js";
import { digestOf } from "../../analysis/digest/digest.js";
import { roundFactsOf } from "../../analysis/facts/round.js";
import { nothingRecorded, type Recorded } from "../../record/entries.js";
import type { Claim } from "../claim.js";
import { line, msOf, ofRound, type Line, type Lines } from "./lines.js";

export const DONE_AT = 300;

const flat = (lines: Lines): Line[] => (Array.isArray(lines) ? lines.flatMap(flat) : [lines]);

export const podOf = ({ entry }: Line) => ("pod" in entry ? entry.pod : undefined);

/** The lines of a claim that ran to its end, in order, with each server's own numbered as it would have. */
export function finished(lines: Lines, offsetMs = 0): Line[] {
  const clock = ofRound(line("harness", -30, { type: "clock", offsetMs, roundTripMs: 1 }));
  const all = flat([clock, lines, line("harness", DONE_AT, { type: "phase", phase: "done" })]);
  const counts = new Map<unknown, number>();
  return all
    .toSorted((a, b) => a.at - b.at)
    .map((one) => {
      if (one.source !== "app" || one.entry.type === "output") return one;
      counts.set(podOf(one), (counts.get(podOf(one)) ?? 0) + 1);
      return { ...one, entry: { ...one.entry, line: counts.get(podOf(one)) } };
    });
}

/** The sequence numbers are always whole, as when an entry never got to the writer. */
export function recordedOf(lines: Lines, folder: Line["folder"] = "claim", offsetMs = 0): Recorded {
  const recorded: Record<keyof Recorded, object[]> = nothingRecorded();
  for (const { source, at, entry } of flat(lines).filter((one) => one.folder === folder)) {
    const atMs = msOf(at) - (source === "harness" || source === "kubernetes" ? offsetMs : 0);
    recorded[source].push({ ...entry, seq: recorded[source].length + 1, repeat: 1, atMs });
  }
  return recorded as Recorded;
}

export function judged(
  claim: Claim,
  lines: Line[],
  { offsetMs = 0, control }: { offsetMs?: number; control?: Lines } = {},
) {
  const round = recordedOf(lines, "round", offsetMs);
  const facts = roundFactsOf(digestOf(round), control ? [digestOf(recordedOf(control))] : []);
  return judgeClaim(claim, recordedOf(lines, "claim", offsetMs), round, facts);
}
