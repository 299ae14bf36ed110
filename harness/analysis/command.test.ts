import { execa } from "execa";
import { expect, test } from "vitest";
import { commandFor } from "./command.js";
import { trialOf } from "./testing/script.js";

const PICKS = ["--variant", "graceful", "--disruption", "rollout"];

test("has the run's own sources and flags, and none of its claims", () => {
  const command = { sources: ["quick", "claims", "claims/two-tracks", "claims/own.yaml"], flags: ["--rate", "8"] };
  expect(commandFor(trialOf(), command)).toBe(`npx drainlab run quick claims/own.yaml ${PICKS.join(" ")} --rate 8`);
});

test("has --from only for an upgrade, since any other trial refuses that", () => {
  const command = { name: "verify" as const, sources: [], flags: ["--from", "a", "--from", "b", "--rate", "8"] };
  const commandUnder = (disruption) => commandFor(trialOf({ trial: { disruption } }), command);
  expect(commandUnder("upgrade")).toBe("npx drainlab verify --from a --from b --rate 8 --disruption upgrade");
  expect(commandUnder("drain")).toBe("npx drainlab verify --rate 8 --disruption drain");
});

test("a shell gives back each word as it was", async () => {
  const command = { sources: ["my scenario's.yaml"], flags: ["--setup", 'echo "$HOME" `id` $(id); true > x *'] };
  const { stdout } = await execa("sh", [
    "-c",
    commandFor(trialOf(), command).replace("npx drainlab run", "printf '%s\\n'"),
  ]);
  expect(stdout.split("\n")).toEqual([...command.sources, ...PICKS, ...command.flags]);
});
