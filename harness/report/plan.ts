/** What a run is about to do. */
import { objectsOf } from "../manifests/copy/copy.js";
import type { Address } from "../manifests/egress/addresses.js";
import { nameOfObject } from "../model/kubernetes/objects.js";
import type { LintFinding } from "../model/lint-finding.js";
import { copiesIn, copiesOf } from "../plan/inputs.js";
import type { Plan } from "../plan/plan.js";
import { plainLine } from "../text/plain-text.js";
import { describeLint } from "./content/trial-notes.js";

/** What `--dry-run --json` prints. The first four fields are of the first trial. */
export interface DryRun {
  workload: string | undefined;
  service: string | undefined;
  port: number | undefined;
  replicas: number | undefined;
  trials: string[];
  claims: string[];
  /** In the order of their creation. */
  objects: string[];
  /** The addresses in the first trial's manifests that are rewritten, or that do not lead to the copy. */
  addresses: Address[];
  notes: string[];
  lint: LintFinding[];
}

export const notesOf = ({ trials }: Plan): string[] => [
  ...new Set(trials.flatMap(({ workload }) => workload?.notes ?? [])),
];

export const objectsToCreate = (plan: Plan): string[] => [
  ...new Set(copiesOf(plan).flatMap(objectsOf).map(nameOfObject)),
];

export function dryRunOf(plan: Plan): DryRun {
  const [[trial], [input]] = [plan.trials, plan.inputs.ofTrials.values()];
  const copy = copiesIn(input).at(-1);
  return {
    workload: trial?.workload?.name,
    service: copy?.serviceTarget.service,
    port: copy?.serviceTarget.port,
    replicas: trial?.settings.replicas,
    trials: plan.trials.map(({ id }) => id),
    objects: objectsToCreate(plan),
    notes: notesOf(plan),
    addresses: copy?.addresses ?? [],
    claims: plan.claims,
    lint: trial?.workload?.lint ?? [],
  };
}

export function renderDryRun(plan: Plan): string {
  const { trials, claims, objects, notes, lint } = dryRunOf(plan);
  const lists = Object.entries({ Trials: trials, Claims: claims, "Each would create, in this order": objects });
  const lines = [
    ...notes,
    ...lists.filter(([, items]) => items.length > 0).map(([title, items]) => `${title}: ${items.join(", ")}`),
    ...lint.map(describeLint),
    "This was a dry run: nothing was started.",
  ];
  return `${lines.map(plainLine).join("\n")}\n`;
}
