export const SEVERITIES = ["error", "warning", "info"] as const;

export type Severity = (typeof SEVERITIES)[number];

export interface LintFinding {
  /** Of the rule. */
  id: string;
  severity: Severity;
  workload: string;
  file: string;
  line: number;
  message: string;
  fix: string;
}
