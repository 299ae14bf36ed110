/** What a run of the user's manifests is about to do. */
import type { LintFinding } from "../lint/lint.js";
import { objectsOf, type Copy } from "../manifests/copy.js";
import { nameOfObject } from "../manifests/objects.js";
import type { Plan } from "../scenario/plan.js";
import { describeLint } from "./content/trial-notes.js";
import { plainLine } from "./plain-text.js";

/** What `drainlab verify --dry-run --json` prints. */
export interface DryRun {
  workload: string | undefined;
  service: string | undefined;
  port: number | undefined;
  replicas: number | undefined;
  trials: string[];
  /** In the order of their creation. */
  objects: string[];
  notes: string[];
  lint: LintFinding[];
}

const copiesOf = ({ inputs }: Plan): Copy[] => [...inputs.ofTrials.values()].flatMap(({ copy }) => copy ?? []);

export const notesOf = ({ trials }: Plan): string[] => [
  ...new Set(trials.flatMap(({ workload }) => workload?.notes ?? [])),
];

export const objectsToCreate = (plan: Plan): string[] => [
  ...new Set(copiesOf(plan).flatMap(objectsOf).map(nameOfObject)),
];

export function dryRunOf(plan: Plan): DryRun {
  const [[trial], [copy]] = [plan.trials, copiesOf(plan)];
  return {
    ...{
      workload: trial?.workload?.name,
      service: copy?.door.service,
      port: copy?.door.port,
      replicas: trial?.settings.replicas,
    },
    ...{ trials: plan.trials.map(({ id }) => id), objects: objectsToCreate(plan), notes: notesOf(plan) },
    lint: trial?.workload?.lint ?? [],
  };
}

export function renderDryRun(plan: Plan): string {
  const { trials, objects, notes, lint } = dryRunOf(plan);
  const lines = [
    ...notes,
    `Trials: ${trials.join(", ")}`,
    `Each would create, in this order: ${objects.join(", ")}`,
    ...lint.map(describeLint),
    "This was a dry run: nothing was started.",
  ];
  return `${lines.map(plainLine).join("\n")}\n`;
}
