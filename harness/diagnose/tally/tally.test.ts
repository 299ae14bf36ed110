import fc from "fast-check";
import { expect, test } from "vitest";
import { answerTo } from "../testing/answer.js";
import * as story from "../testing/story.js";
import { byStart, Grid, totalOf } from "./cells.js";
import { counterOf } from "./counter.js";
import { MOST_NAMES } from "./traffic.js";

const SEEDED = { seed: 38, numRuns: 60 };
const times = fc.array(
  fc.nat(100_000).map((ms) => story.ZERO_MS + ms),
  { minLength: 1, maxLength: 300, size: "max" },
);

function cellsOf(startsMs, mostCells) {
  const grid = new Grid(1, mostCells);
  const row = grid.newRow();
  for (const startMs of startsMs) grid.add(row, startMs, startMs + 5);
  return [...row.values()].sort(byStart);
}

test("a full grid keeps the count and the first and last times, in any order", () => {
  fc.assert(
    fc.property(times, (startsMs) => {
      const cells = cellsOf(startsMs, 10);
      expect(cells.length).toBeLessThanOrEqual(12);
      expect([totalOf(cells), cells[0].firstStartMs, cells.at(-1).lastStartMs]).toEqual([
        startsMs.length,
        Math.min(...startsMs),
        Math.max(...startsMs),
      ]);
      expect(cellsOf(startsMs.toReversed(), 10)).toEqual(cells);
    }),
    SEEDED,
  );
});

test("a counter is exact while the cells are", () => {
  fc.assert(
    fc.property(times, fc.nat(100_000), fc.nat(100_000), (startsMs, from, span) => {
      const [fromMs, toMs] = [story.ZERO_MS + from, story.ZERO_MS + from + span];
      expect(counterOf(cellsOf(startsMs, 1000))(fromMs, toMs)).toBe(
        startsMs.filter((it) => it >= fromMs && it < toMs).length,
      );
      expect(counterOf(cellsOf(startsMs, 5))(-Infinity, Infinity)).toBeCloseTo(startsMs.length);
    }),
    SEEDED,
  );
});

const ENDINGS = [
  "answered",
  "answered",
  "app-error",
  "app-error-or-dropped",
  "not-connected",
  "dropped",
  "no-answer",
  "timed-out",
];
const anyRequest = fc.oneof(
  {
    weight: 9,
    arbitrary: fc
      .tuple(fc.nat(900_000), fc.nat(4), fc.constantFrom(...ENDINGS), fc.nat(9000))
      .map(([ms, ...rest]) => story.requestAt(ms / 1000, ...rest)),
  },
  {
    weight: 1,
    arbitrary: fc
      .tuple(fc.nat(900), fc.constantFrom("no-pod", "maybe-no-pod", "gateway-error"))
      .map((it) => story.unroutedAt(...it)),
  },
);

test("each failed request of any log gets one cause, whatever the order of the lines", () => {
  fc.assert(
    fc.property(
      fc.array(anyRequest, { minLength: 1, maxLength: 200, size: "max" }),
      fc.array(fc.nat(900), { maxLength: 4 }),
      (log, deleted) => {
        const given = {
          known: story.knownFrom(...story.deletions(deleted)),
          deployed: story.deployedFrom(story.manifestsOf()),
        };
        const { incident, episodes } = answerTo(log, given);
        const sum = (counts) => counts.reduce((total, count) => total + count, 0);
        const failed = log.filter(({ status }) => status >= 500).length;
        expect([
          incident.failed,
          sum(Object.values(incident.causes)),
          sum(episodes.flatMap(({ marks }) => marks.map((it) => it.failed))),
        ]).toEqual([failed, failed, failed]);
        expect(JSON.stringify(incident)).not.toMatch(/NaN|Infinity|undefined/);
        expect(answerTo(log.toReversed(), given).incident).toEqual(incident);
      },
    ),
    SEEDED,
  );
});

test("a log with more failures than are kept one by one has the same causes, and says that its times are rough", () => {
  const noise = story
    .logOf([{ ip: 40, closes: 0 }], { seconds: 7000 })
    .map((request) => ({ ...request, service: "shop-search-80" }));
  const { incident } = answerTo([...story.logOf(story.rollout({ closes: 0.1 })), ...noise]);
  expect(
    incident.pods.filter(({ service }) => service === "shop-cart-80").flatMap(({ causes }) => Object.keys(causes)),
  ).toEqual(["routed-after-close", "routed-after-close"]);
  expect(incident.notes.join()).toContain("so many failures");
});

test("more addresses than the limit are refused", () => {
  const log = Array.from({ length: MOST_NAMES }, (_, index) => story.requestAt(1, index));
  expect(() => answerTo(log)).toThrow("more than the limit of 20,000 services and addresses");
});
