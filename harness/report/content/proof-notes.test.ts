import fc from "fast-check";
import { expect, test } from "vitest";
import { SEEDED } from "../testing/awkward-text.js";
import { passing, stream } from "../testing/results.js";
import { proofNotes } from "./proof-notes.js";

const after = (repeats: number, changes = {}) => {
  const proof = { ...passing().proof!, lossChanceBelow: 1 - 0.05 ** (1 / repeats) };
  return proofNotes(passing({ repeats, proof, ...changes })).join("\n");
};

/** The chance that a fault which strikes so often stays out of every repeat. */
const chanceToHide = (times: string, outOf: string, repeats: number) => (1 - Number(times) / Number(outOf)) ** repeats;

test("a pass says what it proves, how to prove more, and what it left untested", () => {
  expect(proofNotes(passing())).toEqual([
    "Covers: HTTP/1.1.",
    "Tested: 14 requests in flight at the signal, the longest taking 2 s.",
    "Proves: 2 repeats lost nothing. A fault that strikes 4 times in 5 would have shown (95% sure). A rarer one can hide.",
    "To prove more: --repeat 5 finds a fault that strikes 1 time in 2, 29 finds 1 in 10, 299 finds 1 in 100.",
    "Not tested: your own ingress.",
  ]);
});

test("the odds are never rounded in the pass's favour", () => {
  const property = fc.property(fc.integer({ min: 1, max: 1000 }), (repeats) => {
    const [, times, outOf] = /strikes (\d+) times? in (\d+) would/.exec(after(repeats))!;
    expect(chanceToHide(times, outOf, repeats)).toBeLessThan(0.05 + 1e-12);
  });
  fc.assert(property, { ...SEEDED, examples: [[1], [2], [3], [4], [5]] });
});

test("each advised --repeat is the least that finds what it is said to, and is more than was run", () => {
  const advised = [...after(1).matchAll(/(\d+) finds \D*1 (?:time )?in (\d+)/g)];
  expect(advised).toHaveLength(3);
  for (const [, repeats, outOf] of advised) {
    expect(chanceToHide("1", outOf, Number(repeats))).toBeLessThan(0.05);
    expect(chanceToHide("1", outOf, Number(repeats) - 1)).toBeGreaterThan(0.05);
    expect(after(Number(repeats))).not.toContain(` ${repeats} finds`);
  }
  expect(after(299)).not.toContain("To prove more");
});

test("watch, which cannot repeat, says what can", () => {
  expect(after(1, { disruption: "command" })).toContain("watch more deploys");
});

test("a pass with allowed losses proves nothing", () => {
  const notes = after(2, { streams: [stream({ 502: 1 })] });
  expect(notes).toContain("the loss of 1 request is within --max-errors");
  expect(notes).not.toMatch(/prove/i);
});
