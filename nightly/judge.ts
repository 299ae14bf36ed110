/** When a part of the night is green. */
import { EXIT } from "../harness/basics/errors.js";
import { compareRuns } from "../harness/compare/compare.js";
import type { RunResult } from "../harness/model/result.js";
import { renderComparison } from "../harness/report/comparison.js";
import { leftOutNotes, totals } from "../harness/report/content/run-notes.js";
import { renderDetails } from "../harness/report/terminal.js";
import { counted, figure } from "../harness/text/quantities.js";
import type { Part } from "./parts.js";

/**
 * Only a regression makes the comparison red. A trial that is new, or that cannot be compared, would otherwise keep every
 * later night from being green, and so from replacing the run that lacks it.
 */
export function judgeRunPart(name: string, run: RunResult, lastGreen: RunResult | undefined, accept: boolean): Part {
  const standsOut = (item: { outcome: string; firstAttempt?: object }): boolean =>
    item.outcome !== "expected" || item.firstAttempt !== undefined;
  const details = renderDetails({ trials: run.trials.filter(standsOut), claims: run.claims.filter(standsOut) });
  const own = [details, ...leftOutNotes(run)].join("\n\n").trim();
  const { text } = totals(run);
  if (!lastGreen)
    return { name, exitCode: run.exitCode, summary: `${text} No green run to compare with yet.`, details: own };

  // The summary has named what was left out, which is not missing.
  const toCompare = lastGreen.trials.filter(({ id }) => !run.leftOut?.some((left) => left.id === id));
  const comparison = compareRuns({ ...lastGreen, trials: toCompare }, run);
  const statuses = [...comparison.trials, ...comparison.claims].map(({ status }) => status);
  const [worse = 0, unknown = 0] = ["worse", "unknown"].map((wanted) => statuses.filter((it) => it === wanted).length);
  const findings = [
    worse > 0 ? `${counted(worse, "regression")}${accept ? ", accepted" : ""}` : "no regression",
    ...(unknown > 0 ? [`${figure(unknown)} could not be compared`] : []),
  ];
  const hasChanged = comparison.cluster.length > 0 || statuses.some((status) => status !== "same");
  return {
    name,
    exitCode: worse > 0 && !accept ? EXIT.unexpected : run.exitCode,
    summary: `${text} Against the green run of ${lastGreen.startedAt.slice(0, 10)}: ${findings.join("; ")}.`,
    details: [own, hasChanged ? renderComparison(comparison, { color: false }) : ""].join("\n\n").trim(),
  };
}

/** What vitest's JSON reporter writes. */
export interface TestReport {
  numPassedTests: number;
  numFailedTests: number;
  numPendingTests: number;
  testResults: { name: string; status: string; assertionResults: { fullName: string; status: string }[] }[];
}

export function judgeTestPart(name: string, exitCode: number | undefined, report: TestReport | undefined): Part {
  if (!report) return { name, exitCode: EXIT.unexpected, summary: "vitest wrote no report. See the log.", details: "" };
  const { numPassedTests, numFailedTests, numPendingTests, testResults } = report;
  const lines = testResults.flatMap((file) => {
    const others = file.assertionResults.filter(({ status }) => status !== "passed");
    const isFileAtFault = file.status === "failed" && !others.some(({ status }) => status === "failed");
    return [...(isFileAtFault ? [`failed: ${file.name}`] : []), ...others.map((it) => `${it.status}: ${it.fullName}`)];
  });
  return {
    name,
    exitCode: exitCode === 0 ? EXIT.expected : EXIT.unexpected,
    summary: `${counted(numPassedTests, "test")} passed, ${figure(numFailedTests)} failed, ${figure(numPendingTests)} skipped.`,
    details: lines.join("\n"),
  };
}

/** A result that contradicts its expectation comes before missing evidence, as in a single run. */
export function exitCodeOfNight(parts: Part[]): number {
  const codes = parts.map(({ exitCode }) => exitCode).filter((code) => code !== EXIT.expected);
  return codes.includes(EXIT.unexpected) ? EXIT.unexpected : Math.max(EXIT.expected, ...codes);
}
