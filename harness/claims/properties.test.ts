import fc from "fast-check";
import { expect, test } from "vitest";
import { CLAIMS } from "../../scenarios/claims/table.js";
import { casesOf } from "./testing/cases.js";
import { finished, judged, podOf } from "./testing/record.js";

/** Losing a line loses what cannot come without it: a log's proper end, and the rest of the one watch of the nodes. */
function follows(line, lost) {
  if (lost.entry.type === "node") return line.entry.type === "node" && line.at >= lost.at;
  return lost.source === "app" && line.entry.type === "log-ended" && podOf(line) === podOf(lost);
}

test.each(CLAIMS.map((claim) => [claim.id, claim] as const))(
  "%s: lost entries never reverse the answer",
  (id, claim) => {
    for (const { lines, holds } of casesOf(id)) {
      const all = finished(lines);
      const property = fc.property(fc.subarray(all), (lost) => {
        const kept = all.filter((line) => !lost.some((other) => line === other || follows(line, other)));
        const result = judged(claim, kept);
        if (holds !== null) expect(result.holds, result.evidence).not.toBe(!holds);
      });
      // Most large losses leave nothing to judge, so every loss of one or two lines comes first.
      const examples = all.flatMap((one, index) => all.slice(index).map((other) => [[one, other]]));
      fc.assert(property, { seed: 27, numRuns: examples.length + 100, examples });
    }
  },
);
