import { join } from "node:path";
import { expect } from "vitest";
import { run } from "../api/index.js";
import { readRecorded } from "../record/reader.js";
import { readRun } from "../record/run-reader.js";
import { GRACEFUL } from "./drainlab.js";
import { keptOnFailure } from "./kept-on-failure.js";
import { expectRestored } from "./nodes.js";

export const NO_HANDLER = {
  name: "no-handler",
  set: { onSignal: "none", preStop: "none", grace: "5s" },
  expect: "fail",
};

/** Runs variants of the graceful app, which must end as they expect and leave the cluster as it was. */
export async function disrupted(disruption: string, scenario: object) {
  const whole = { name: "test", disruptions: [disruption], repeat: 2, defaults: GRACEFUL, ...scenario };
  const result = await run(whole, { out: keptOnFailure() });
  expect(result).toEndAsExpected();
  const trial = (variant: string) => result.trials.find((it) => it.variant === variant);
  await expectRestored();

  /** What the record has of each repeat. */
  async function repeatsOf(variant: string) {
    const record = join(result.folder, "record");
    const { rounds, trials } = await readRun(record);
    const { id, repeat } = trials.find((trial) => trial.variant === variant);
    const round = rounds.find((plan) => plan.trials.some((trial) => trial.id === id));
    const own = await readRecorded(record, round.trials.find((trial) => trial.id === id).folder);
    const shared = await readRecorded(record, round.folder);
    expect(trial(variant).repeats).toBe(repeat);
    return Array.from({ length: repeat }, (_, index) => {
      const ofType = (entries, type) => entries.filter((entry) => entry.type === type && entry.repeat === index + 1);
      const [injection] = ofType(own.harness, "injected");
      const [settlement] = ofType(own.harness, "settlement");
      const states = own.kubernetes.filter(({ type }) => type === "pod");
      const podsAt = (atMs) =>
        [...new Map(states.filter((state) => state.atMs <= atMs).map((state) => [state.pod, state])).values()].filter(
          ({ gone }) => !gone,
        );
      return {
        injection,
        before: podsAt(injection.atMs),
        after: podsAt(settlement.atMs),
        ofVictims: (source, type) =>
          own[source].filter((entry) => entry.type === type && injection.victims.includes(entry.pod)),
        nodeStates: ofType(shared.kubernetes, "node").filter(
          ({ name, atMs }) => name === injection.node && atMs <= settlement.atMs,
        ),
        nodeActions: ofType(shared.harness, "node-action").map(({ action }) => action),
      };
    });
  }
  return { ...result, trial, repeatsOf };
}

export function expectOnePodOnVictimNode({ injection, before }) {
  expect(before.filter(({ node }) => node === injection.node).map(({ pod }) => pod)).toEqual(injection.victims);
  expect(injection.victims).toHaveLength(1);
}
