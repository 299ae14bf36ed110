import { countBy } from "../../tally.js";
import { counted } from "../../text/quantities.js";
import type { Digest } from "../digest/digest.js";
import type { Repeat } from "../facts/repeats.js";
import type { Termination } from "../facts/terminations.js";

/** Each function here lists reasons that stand in the way of a pass, with what to change. */

export const RUN_AGAIN = "Run the trial again.";

export function doubtsAboutRecord({ harness, probe, holes }: Digest): string[] {
  const neverReady = harness.flatMap((entry) =>
    entry.type === "not-ready" ? `The workload never got ready. ${entry.detail}` : [],
  );
  const gaps = harness.flatMap((entry) => (entry.type === "gap" || entry.type === "prevented" ? entry.detail : []));
  const ofK6 = probe.flatMap((entry) => (entry.type === "k6-failed" ? entry.detail : []));
  const methods = new Set(probe.flatMap((entry) => (entry.type === "replayable" ? entry.method : [])));
  if (methods.size > 0) {
    ofK6.push(
      `k6 sends a ${[...methods].join(" or ")} again without a word when a kept-alive connection breaks, so a loss cannot be ruled out. ` +
        "Set `noConnectionReuse: true` in the script's options, or send a POST.",
    );
  }
  return [...neverReady, ...gaps, ...new Set(ofK6), ...holes];
}

export function doubtsAboutBaseline({ repeat, baselineFailures }: Repeat): string[] {
  if (baselineFailures.length === 0) return [];
  const kinds = Object.entries(countBy(baselineFailures, ({ error }) => error)).map(
    ([error, count]) => `${count} × ${error}`,
  );
  return [
    `The baseline of repeat ${repeat} had errors before anything was disrupted (${kinds.join(", ")}). ` +
      "Make the workload answer cleanly at rest first.",
  ];
}

/** For a repeat that ran to its end. One that did not has a better reason than anything missing from it. */
export function doubtsAboutRepeat(facts: Repeat): string[] {
  const { repeat, settlement, terminations } = facts;
  const doubts: string[] = [];
  if (!facts.isWhole) doubts.push(`The record has a gap: some requests of repeat ${repeat} have no end. ${RUN_AGAIN}`);
  for (const { via, connection } of facts.baselineFailures.length === 0 ? facts.silentStreams : []) {
    doubts.push(
      `The ${via} ${connection} stream carried too little in repeat ${repeat}. Raise --rate or \`traffic.baseline\`.`,
    );
  }

  const unfinished = settlement?.outcome === "unfinished" ? settlement.detail : undefined;
  if (settlement?.outcome === "blocked") {
    doubts.push(`The drain was blocked in repeat ${repeat}, which ended the trial.`);
  } else if (terminations.length + facts.othersReplaced === 0) {
    const hint = facts.steps.includes("command")
      ? "If the change comes later, raise --duration. If it is to another workload, name that with --also-watch."
      : "";
    doubts.push(`No pod was replaced in repeat ${repeat}, so nothing was tested. ${unfinished ?? hint}`.trim());
  } else if (unfinished !== undefined) {
    doubts.push(`The disruption did not finish in repeat ${repeat}. ${unfinished}`);
  } else if (
    settlement?.outcome === "settled" &&
    terminations.filter(({ gone }) => gone).length < facts.victims.length
  ) {
    doubts.push(`The record has a gap: not every pod of repeat ${repeat} was seen to go. ${RUN_AGAIN}`);
  }
  for (const step of terminations.length > 0 ? facts.idleSteps : []) {
    doubts.push(
      `The ${step} of repeat ${repeat} found no pod to stop, since the step before it left none on the node. Raise \`replicas\`.`,
    );
  }
  return doubts;
}

// A power cut leaves nothing to report an exit, a log's end or an event.
export const isOver = ({ gone, step }: Termination): boolean => gone && step !== "power-cut";

export function doubtAbout(pods: Termination[], what: string): string[] {
  return pods.length === 0
    ? []
    : [`${counted(pods.length, "pod")} (${pods.map(({ name }) => name).join(", ")}) ${what}`];
}

export function doubtsAboutPods(terminations: Termination[]): string[] {
  const doubt = (test: (termination: Termination) => boolean, what: string): string[] =>
    doubtAbout(terminations.filter(test), what);
  return [
    ...doubt(
      ({ reached, outside }) => !reached && !outside,
      "had no traffic just before stopping. Check the Service's selector, or raise --rate.",
    ),
    ...doubt(
      ({ reached, outside }) => !reached && outside !== undefined,
      "had no traffic that is known of just before stopping. Keep the ingress path among the streams, since it names each pod, or raise --rate.",
    ),
    ...doubt(
      ({ outside }) => outside?.hookOutlivedIt === "perhaps",
      "exited with 0 just as the kubelet reported FailedPreStopHook. The hook failed, or was killed because it had stopped the server: " +
        "drainlab's own cluster can tell which.",
    ),
    ...doubt(
      (termination) => isOver(termination) && !termination.exits,
      `went with no exit code on record, so SIGKILL cannot be ruled out. ${RUN_AGAIN}`,
    ),
    ...doubt(
      (termination) => isOver(termination) && !termination.outside && !termination.logIsWhole,
      `left an incomplete log. ${RUN_AGAIN}`,
    ),
  ];
}
