import { expect, test } from "vitest";
import { taskEventOf } from "./exits.js";

const line = (topic, event) => `2026-01-02 03:04:05.678901234 +0000 UTC k8s.io ${topic} ${JSON.stringify(event)}`;
const seen = { container: "a", atMs: Date.UTC(2026, 0, 2, 3, 4, 5, 678) };

test.each([
  [
    "a kill",
    line("/tasks/exit", { container_id: "a", id: "a", exit_status: 137 }),
    { ...seen, kind: "exited", code: 137 },
  ],
  [
    "a clean exit, which has no status",
    line("/tasks/exit", { container_id: "a", id: "a" }),
    { ...seen, kind: "exited", code: 0 },
  ],
  [
    "a hook's start",
    line("/tasks/exec-started", { container_id: "a", exec_id: "b", pid: 7 }),
    { ...seen, kind: "started", exec: "b" },
  ],
  [
    "a hook's exit",
    line("/tasks/exit", { container_id: "a", id: "b", exit_status: 1 }),
    { ...seen, kind: "exited", exec: "b", code: 1 },
  ],
  ["another event", line("/tasks/delete", { container_id: "a", id: "a" }), undefined],
  ["a line that was cut off", line("/tasks/exit", { container_id: "a", id: "a" }).slice(0, -4), undefined],
])("reads %s", (_, text, event) => {
  expect(taskEventOf(text)).toEqual(event);
});
