/** Writes the parts of a patch as YAML documents, under comments that say what else there is to know. */
import { stringify } from "yaml";
import { groupBy } from "../../basics/tally.js";
import type { Outline } from "../../model/trial.js";
import { plainLine } from "../../text/plain-text.js";
import type { Part } from "./part.js";

/** How each patch begins. It tells such a file from one of the user's, or of `tune`. */
export const PATCH_MARK = "# Written by drainlab from the findings of ";

// kubectl reads YAML 1.1, in which a plain `on` or `010` is no string.
const STYLE = { compat: "yaml-1.1", lineWidth: 0, aliasDuplicateObjects: false };

const joined = (all: (object | undefined)[]): object => Object.assign({}, ...all) as object;
const hasFields = (value: object): boolean => Object.keys(value).length > 0;

/** In the manifest's order, since a merge follows the patch's. */
function containersOf(parts: Part[], outline: Outline): object[] {
  const all = parts.flatMap(({ containers = [] }) => containers);
  const byName = groupBy(all, ({ name }) => name);
  return outline.containers.flatMap(({ name }) => {
    const own = byName.get(name) ?? [];
    return own.length === 0 ? [] : joined(own);
  });
}

function documentsOf(parts: Part[], outline: Outline): object[] {
  const { apiVersion, kind, name, namespace, templateFrom } = outline;
  const document = (head: object, own: string, spec: object): object[] =>
    hasFields(spec) ? [{ ...head, metadata: { name: own, namespace }, spec }] : [];
  const containers = containersOf(parts, outline);
  const pod = joined([...parts.map((part) => part.pod), containers.length > 0 ? { containers } : {}]);
  const template = hasFields(pod) ? { template: { spec: pod } } : {};
  const spec = joined(parts.map((part) => part.spec));
  return [
    ...(templateFrom ? document({ apiVersion: "apps/v1", kind: "Deployment" }, templateFrom, template) : []),
    ...document({ apiVersion, kind }, name, templateFrom ? spec : { ...spec, ...template }),
    ...parts.flatMap(({ budget }) =>
      budget ? document({ apiVersion: budget.apiVersion, kind: "PodDisruptionBudget" }, budget.name, budget.spec) : [],
    ),
  ];
}

/** `variant` is such as `checkout/as-is`. */
export function textOf(parts: Part[], outline: Outline, variant: string, isEnough: boolean): string {
  const documents = documentsOf(parts, outline);
  const notes = [
    outline.isVaried && "It goes on top of that variant's own patches and settings, so apply those first.",
    !isEnough && "It is not enough by itself. The report has the other changes.",
    ...parts.map(({ leftOut }) => leftOut && `Left out: ${leftOut}`),
    outline.kind === "Rollout" &&
      !outline.templateFrom &&
      "kubectl cannot merge a patch into a Rollout, and kustomize needs Argo's schema for that.",
    documents.length > 1 && "`kubectl patch` takes one document at a time.",
    parts.some(({ budget }) => budget) &&
      outline.budgets.length === 0 &&
      "The PodDisruptionBudget is a new object: apply it, or list it under kustomize's `resources:`.",
  ];
  const comments = [`${PATCH_MARK}${variant}.`, ...notes.flatMap((note) => (note ? `# ${note}` : []))];
  return `${comments.map(plainLine).join("\n")}\n${documents.map((it) => stringify(it, STYLE)).join("---\n")}`;
}
