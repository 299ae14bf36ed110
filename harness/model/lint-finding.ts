export const SEVERITIES = ["error", "warning", "info"] as const;

export type Severity = (typeof SEVERITIES)[number];

export interface LintFinding {
  /** The id of the rule. */
  id: string;
  severity: Severity;
  workload: string;
  file: string;
  line: number;
  message: string;
  fix: string;
}
