import { expect, test } from "vitest";
import { withConfinement } from "./blocked.js";

const CRASHED = "Pod a crashed: main exited with code 1 (Error).";

test.each([
  ["a crash under a policy, which shows no refusal", CRASHED, undefined, true],
  ["a 500 under a policy", "GET / gets 500.", undefined, true],
  ["a 404 under a policy", "GET / gets 404.", undefined, false],
  ["a missing image", "Pod a cannot get the image x.", undefined, false],
  ["a crash when the firewall refused nothing", CRASHED, [], false],
  ["a name that was not found", `${CRASHED}\n  getaddrinfo EAI_AGAIN db.example`, [], true],
  ["any failure after a refusal", "GET / gets 401.", ["192.0.2.1:443"], true],
])("%s", (_, reason, refused, namesFlag) => {
  const [first, ...log] = withConfinement(reason, refused).split("\n");
  expect(first.includes("--allow-egress")).toBe(namesFlag);
  expect(log).toEqual(reason.split("\n").slice(1));
});

test("where the firewall names nothing, what the plan found in the manifests is named", () => {
  expect(withConfinement(CRASHED, undefined, "Blocked: db.example:5432.")).toBe(`${CRASHED} Blocked: db.example:5432.`);
});
