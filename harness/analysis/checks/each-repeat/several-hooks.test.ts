/** Hooks that stop their server are killed as it exits, and the kubelet reports that as a failure. */
import { expect, test } from "vitest";
import { damage, insert, judge, type Written } from "../../testing/record.js";
import { AT, timeOf } from "../../testing/script.js";
import { users } from "../../testing/users.js";

const hooks = ["container-0", "container-1"].map((container) => ({ container, kind: "exec" }));

function ran(written: Written, container: string, forMs: number, code: number): Written {
  const add = (all: Written, type: string, atMs: number, more = {}) =>
    insert(all, "own", "kubernetes", atMs, {
      type,
      pod: "a-1",
      container,
      exec: container,
      runtimeAtMs: timeOf(1, atMs),
      ...more,
    });
  return add(add(written, "exec-started", AT.deletion + 100), "exec-ended", AT.deletion + 100 + forMs, { code });
}

const script = {
  settings: { preStop: { exec: ["/bin/stop"] } },
  pod: { hookFailedAfterMs: 7000, exits: [{ code: 0 }, { code: 0 }] },
};
const twoHooks = damage(users(script), "own", "kubernetes", (entries) =>
  entries.map((entry) => (entry.type === "pod" && entry.pod === "a-1" ? { ...entry, hooks } : entry)),
);
const firstKilled = ran(twoHooks, "container-0", 6500, 137);
const answerOf = (written: Written) => judge(written).checks.find(({ id }) => id === "prestop-hook")?.answer;

test.each<[string, string, Written]>([
  ["pass", "was killed with its container too", ran(firstKilled, "container-1", 6000, 137)],
  ["pass", "ended well", ran(firstKilled, "container-1", 3000, 0)],
  ["unknown", "was not seen", firstKilled],
  ["unknown", "was killed as soon as a probe is", ran(firstKilled, "container-1", 500, 137)],
  ["unknown", "ended with an error", ran(firstKilled, "container-1", 3000, 1)],
])("the check answers %s where the other hook %s", (answer, _, written) => {
  expect(answerOf(written)).toBe(answer);
});
