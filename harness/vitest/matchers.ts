import type { Run } from "../api/run.js";
import type { TrialResult } from "../model/result.js";
import { FINDING_IDS, type FindingId } from "../model/trial.js";
import type { Disruption } from "../options/groups.js";
import { endingNote } from "../report/content/run-notes.js";
import { renderDetails } from "../report/terminal.js";
import { show, suggest } from "../text/wording.js";

/** Selects trials. A field that is left out matches every trial. */
export interface Which {
  scenario?: string;
  variant?: string;
  disruption?: Disruption;
}

interface State {
  isNot: boolean;
}

interface Match {
  pass: boolean;
  message(): string;
}

/** Undefined where the evidence does not say. */
type Holds = boolean | undefined;
type Item = TrialResult | Run["claims"][number];

function runOf(received: unknown): Run {
  if (typeof received === "object" && received !== null && "trials" in received && "report" in received)
    return received as Run;
  const hint = received instanceof Promise ? " This is a promise: await it." : "";
  throw new TypeError(`Expected what drainlab's run, verify or readResult gives.${hint}`);
}

/** It throws if no trial matches, since an assertion about no trials would always pass. */
function pick({ trials }: Run, which: Which): TrialResult[] {
  const wanted = Object.entries(which).filter(([, name]) => name !== undefined);
  const picked = trials.filter((trial) => wanted.every(([key, name]) => trial[key as keyof Which] === name));
  if (picked.length > 0) return picked;
  const ids = trials.map(({ id }) => id).join(", ") || "none";
  throw new Error(`No trial matches ${JSON.stringify(which)}. The run has: ${ids}`);
}

/** Missing evidence fails the assertion, with `.not` as without it. */
function match<T extends Item>(
  { isNot }: State,
  run: Run,
  items: T[],
  expectation: string,
  test: (item: T) => Holds,
): Match {
  const answers = items.map(test);
  const isKnown = answers.includes(false) || (run.complete && items.length > 0 && !answers.includes(undefined));
  const holds = !answers.includes(false);
  const shown = isNot && isKnown ? items : items.filter((_, index) => answers[index] !== true);
  const opening = `Expected the run ${isNot ? "not " : ""}to ${expectation}${isKnown ? "." : ", and it was inconclusive."}`;
  const details = renderDetails(
    {
      trials: run.trials.filter((trial) => shown.includes(trial as T)),
      claims: run.claims.filter((claim) => shown.includes(claim as T)),
    },
    run.folder,
  );
  return {
    pass: isKnown ? holds : isNot,
    message: () => [opening, endingNote(run), details, `Report: ${run.report}`].filter(Boolean).join("\n\n"),
  };
}

export const matchers = {
  toSurvive(this: State, received: unknown, which: Which = {}): Match {
    const run = runOf(received);
    return match(this, run, pick(run, which), "survive", ({ verdict }) =>
      verdict === "inconclusive" ? undefined : verdict === "pass",
    );
  },

  toFailBecause(this: State, received: unknown, reasons: FindingId | readonly FindingId[], which: Which = {}): Match {
    const [run, because] = [runOf(received), [reasons].flat()];
    // vitest checks no types, and under `.not` a misspelt reason would always hold.
    const unknown = because.find((id) => !FINDING_IDS.includes(id));
    if (unknown !== undefined)
      throw new TypeError(`There is no cause or finding ${show(unknown)}${suggest(unknown, FINDING_IDS)}`);
    return match(this, run, pick(run, which), `fail because of ${because.join(" and ")}`, (trial) => {
      if (trial.verdict !== "fail") return trial.verdict === "pass" ? false : undefined;
      // The missing reason may be in the missing evidence.
      const mayBeHidden = trial.caveats.length + trial.inconclusiveReasons.length > 0;
      return because.every((id) => trial.findings.some((it) => it.id === id)) || (mayBeHidden ? undefined : false);
    });
  },

  toEndAsExpected(this: State, received: unknown): Match {
    const run = runOf(received);
    return match<Item>(this, run, [...run.trials, ...run.claims], "end as expected", ({ outcome }) =>
      outcome === "inconclusive" ? undefined : outcome === "expected",
    );
  },
};
