import { expect, test } from "vitest";
import { failing, passing, recovery } from "../testing/results.js";
import { adviceFor, recoveryNotes } from "./recovery-notes.js";

const notesOf = (...changes) => recoveryNotes(failing({ recoveries: changes.map(recovery) }));

test("times are ranges over the repeats, and one that a repeat lacks says so", () => {
  expect(notesOf({ nodeUnknownMs: 51_000 }, { nodeOffMs: 16_200 })).toEqual([
    "Node: off after 15 to 16.2 s, Unknown after 51 s in 1 of 2 repeats, endpoints gone after 9 s, traffic clean after 9.5 s.",
  ]);
});

test("traffic is clean only if it was in every repeat", () => {
  expect(notesOf({}, { trafficCleanMs: null })[0]).toMatch(/, traffic not seen to be clean\.$/);
});

test("deleted conntrack entries are owned up to", () => {
  expect(notesOf({ staleRoutes: 3 }, { staleRoutes: 4 })[1]).toMatch(/7 conntrack entries .* deleted them/);
});

test("advice comes once, and only for a failure with a pod on the node that went off", () => {
  const cut = (disruption) => failing({ disruption, recoveries: [recovery()] });
  expect(adviceFor([cut("poweroff"), cut("poweroff")])).toEqual([expect.stringContaining("Drain the node first")]);
  expect(adviceFor([cut("rollout+power-cut")])).toEqual([expect.stringContaining("retries")]);
  const spared = passing({ disruption: "poweroff", recoveries: [recovery()] });
  expect(adviceFor([failing({ disruption: "drain+poweroff" }), spared])).toEqual([]);
});
