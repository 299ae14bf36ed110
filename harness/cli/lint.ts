import { EXIT, InputError } from "../errors.js";
import { Problems } from "../input/problems.js";
import { labelOf } from "../input/read-text.js";
import { lint, ruleIdsIn } from "../manifests/lint/lint.js";
import { inventoryOf } from "../manifests/read/inventory.js";
import { readManifests, type Manifest } from "../manifests/read/read.js";
import { SEVERITIES, type LintFinding, type Severity } from "../model/lint-finding.js";
import { renderJson } from "../report/json.js";
import { renderLint } from "../report/lint.js";
import { alternatives, printable } from "../text/wording.js";
import { terminalStyle } from "./terminal-style.js";

export interface LintFlags {
  ignore?: string[];
  failOn: Severity | "never";
  json?: boolean;
}

export async function lintManifests(sources: string[], flags: LintFlags): Promise<number> {
  const problems = new Problems();
  const ignore = ruleIdsIn((flags.ignore ?? []).join(), (message) => problems.about("--ignore", message));
  const manifests = await readManifests(sources, problems);
  const inventory = inventoryOf(manifests, problems);
  const result = lint(inventory, ignore, problems);
  problems.throwIfAny();
  // A renderer that failed pipes in nothing, which must not pass.
  if (inventory.workloads.length + inventory.budgets.length === 0)
    throw new InputError([noWorkloadIn(sources, manifests), ...result.findings.map(describe)]);

  process.stdout.write(flags.json ? renderJson(result) : renderLint(result, terminalStyle()));
  const failing = SEVERITIES.slice(0, SEVERITIES.findIndex((severity) => severity === flags.failOn) + 1);
  return result.findings.some(({ severity }) => failing.includes(severity)) ? EXIT.unexpected : EXIT.expected;
}

const describe = ({ file, line, workload, message, fix }: LintFinding): string =>
  printable(`${file}:${line}  ${workload}: ${message} Fix: ${fix}`);

function noWorkloadIn(sources: string[], manifests: Manifest[]): string {
  const kinds = [...new Set(manifests.map(({ kind, apiVersion }) => `${kind} (${apiVersion})`))];
  const found = kinds.length > 0 ? `each object is a ${alternatives(kinds)}` : "it has no Kubernetes object";
  return printable(
    `${sources.map(labelOf).join(", ")}: there is no Deployment or other workload that lint can check: ${found}`,
  );
}
