import { expect, test } from "vitest";
import { exitOf } from "./exits.js";

const line = (topic, event) => `2026-01-02 03:04:05.678901234 +0000 UTC k8s.io ${topic} ${JSON.stringify(event)}`;
const exitedAtMs = Date.UTC(2026, 0, 2, 3, 4, 5, 678);

test.each([
  ["a kill", line("/tasks/exit", { container_id: "a", id: "a", exit_status: 137 }), { id: "a", code: 137, exitedAtMs }],
  [
    "a clean exit, which has no status",
    line("/tasks/exit", { container_id: "a", id: "a" }),
    { id: "a", code: 0, exitedAtMs },
  ],
  ["a hook's exit", line("/tasks/exit", { container_id: "a", id: "b", exit_status: 1 }), undefined],
  ["another event", line("/tasks/delete", { container_id: "a", id: "a" }), undefined],
  ["a line that was cut off", line("/tasks/exit", { container_id: "a", id: "a" }).slice(0, -4), undefined],
])("reads %s", (_, text, exit) => {
  expect(exitOf(text)).toEqual(exit);
});
