/** When a step of the night is green. */
import { EXIT } from "../harness/basics/errors.js";
import { exitCodeAfter, sinceLastGreen } from "../harness/compare/last-green.js";
import type { RunResult } from "../harness/model/result.js";
import { changesSince, summaryOfSince } from "../harness/report/comparison.js";
import { leftOutNotes, totals } from "../harness/report/content/run-notes.js";
import { renderDetails } from "../harness/report/terminal.js";
import { counted, figure } from "../harness/text/quantities.js";
import type { StepResult } from "./parts.js";

export function judgeRunStep(name: string, run: RunResult, green: RunResult[], accept: boolean): StepResult {
  const standsOut = (item: { outcome: string; firstAttempt?: object }): boolean =>
    item.outcome !== "expected" || item.firstAttempt !== undefined;
  const details = renderDetails({ trials: run.trials.filter(standsOut), claims: run.claims.filter(standsOut) });
  const own = [details, ...leftOutNotes(run)].join("\n\n").trim();
  const { text } = totals(run);
  const since = sinceLastGreen(green, run);
  if (!since)
    return { name, exitCode: run.exitCode, summary: `${text} No green run to compare with yet.`, details: own };

  const exitCode = exitCodeAfter(run, since);
  const isAccepted = accept && exitCode !== run.exitCode;
  return {
    name,
    exitCode: isAccepted ? run.exitCode : exitCode,
    summary: `${text} ${summaryOfSince(since)}${isAccepted ? " Accepted." : ""}`,
    details: [own, changesSince(since, { color: false })].join("\n\n").trim(),
  };
}

/** What vitest's JSON reporter writes. */
export interface TestReport {
  numPassedTests: number;
  numFailedTests: number;
  numPendingTests: number;
  testResults: { name: string; status: string; assertionResults: { fullName: string; status: string }[] }[];
}

export function judgeTestStep(name: string, exitCode: number | undefined, report: TestReport | undefined): StepResult {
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
export function exitCodeOfNight(steps: StepResult[]): number {
  const codes = steps.map(({ exitCode }) => exitCode).filter((code) => code !== EXIT.expected);
  return codes.includes(EXIT.unexpected) ? EXIT.unexpected : Math.max(EXIT.expected, ...codes);
}
