import fc from "fast-check";
import { expect, test } from "vitest";
import { answerTo } from "../testing/answer.js";
import * as story from "../testing/story.js";
import { byStart, cellOf, Grid, totalOf } from "./cells.js";
import { counterOf } from "./counter.js";
import { MOST_NAMES } from "./traffic.js";

const SEEDED = { seed: 38, numRuns: 60 };
const times = fc.array(
  fc.nat(100_000).map((ms) => story.ZERO_MS + ms),
  { minLength: 1, maxLength: 300, size: "max" },
);

function cellsOf(startsMs, mostCells) {
  const [grid, row] = [new Grid(1), new Map()];
  for (const startMs of startsMs) {
    grid.add(row, cellOf(startMs, 5));
    grid.fit(mostCells);
  }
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

test("among more failures than are kept one by one, those of a stop keep their times and their causes", () => {
  const stop = story.logOf(story.rollout({ exits: 0.1 }));
  const noise = Array.from({ length: 150_000 }, (_, index) => {
    const request = story.requestAt(
      index / 5,
      100 + (index % 101),
      ["answered", "no-answer", "app-error"][index % 3],
      index % 997,
    );
    return { ...request, service: "shop-search-80" };
  });
  const ofCart = (log) => answerTo(log, { known: story.knownFrom(...story.deletions()) }).incident;
  const [alone, among] = [ofCart(stop), ofCart([...stop, ...noise])];
  expect(among.pods.filter(({ service }) => service === "shop-cart-80")).toEqual(alone.pods);
  expect(among).toMatchObject({ failed: alone.failed + 100_000, failedAtStopOrStart: alone.failed });
  expect(among.notes.join()).toContain("those far from a pod's start or end are kept only to");
});

test("a busy pod's failures are kept by the moment", () => {
  const { incident } = answerTo(
    story
      .logOf(
        [
          { ip: 1, routed: [0, 50], closes: 5 },
          { ip: 2, routed: [50, 55] },
        ],
        { seconds: 55, rate: 2500, slow: 0.02 },
      )
      .map((it, index) => ({ ...it, attempts: [{ ...it.attempts[0], tookMs: index % 9 }] })),
  );
  expect(incident.causes).toEqual({ "routed-after-close": 112_500 });
});

test("too many failures at the ends of pods are refused", () => {
  const log = Array.from({ length: 90_000 }, (_, index) =>
    story.requestAt(2 * (index % 10), Math.floor(index / 10), "no-answer"),
  );
  expect(() => answerTo(log)).toThrow("the limit of about 80,000 failures near a pod's start or end");
});

test("more addresses than the limit are refused", () => {
  const log = Array.from({ length: MOST_NAMES }, (_, index) => story.requestAt(1, index));
  expect(() => answerTo(log)).toThrow("more than the limit of 20,000 services and addresses");
});
