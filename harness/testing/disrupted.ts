import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { readRecorded } from "../record/reader.js";
import { readRun } from "../record/run-reader.js";
import { drainlab, GRACEFUL, runFolder } from "./drainlab.js";
import { expectRestored } from "./nodes.js";

export const NO_HANDLER = {
  name: "no-handler",
  set: { onSignal: "none", preStop: "none", grace: "5s" },
  expect: "fail",
};

/** Runs variants of the graceful app, which must end as they expect and leave the cluster as it was. */
export async function disrupted(disruption: string, scenario: object) {
  const run = runFolder({ disruptions: [disruption], repeat: 2, defaults: GRACEFUL, ...scenario });
  onTestFinished(run.remove);
  const { exitCode, stdout, stderr } = await drainlab(["run", run.file, "--out", run.out]);
  console.log(stdout, stderr);
  expect(exitCode).toBe(0);
  await expectRestored();

  /** What the record has of each repeat. */
  async function repeatsOf(variant: string) {
    const record = join(run.out, "record");
    const { rounds, trials } = await readRun(record);
    const { id, repeat } = trials.find((trial) => trial.variant === variant);
    const round = rounds.find((plan) => plan.trials.some((trial) => trial.id === id));
    const own = await readRecorded(record, round.trials.find((trial) => trial.id === id).folder);
    const shared = await readRecorded(record, round.folder);
    expect(run.trial(variant).repeats).toBe(repeat);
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
  return { ...run, stdout, repeatsOf };
}

export function expectOnePodOnVictimNode({ injection, before }) {
  expect(before.filter(({ node }) => node === injection.node).map(({ pod }) => pod)).toEqual(injection.victims);
  expect(injection.victims).toHaveLength(1);
}
