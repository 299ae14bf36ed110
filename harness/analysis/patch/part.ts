import type { Edit } from "../../model/fixes/edit.js";
import type { Outline, Settings } from "../../model/trial.js";
import { REDACTED } from "../../secrets/redact.js";

/** The workload that is to be patched. */
export interface Subject {
  outline: Outline;
  settings: Settings;
  /** Whether the cluster has the sleep action. */
  isNative: boolean;
}

type Fields = Record<string, unknown>;

/** What some edits come to. A part with no fields means that the manifests are already so. */
export interface Part {
  spec?: Fields;
  pod?: Fields;
  containers?: (Fields & { name: string })[];
  budget?: { apiVersion: string; name: string; spec: Fields };
  /** A sentence on what a patch cannot do, and the user has to. */
  leftOut?: string;
}

/** The record has a mark where the manifest may have a secret, and a patch with that mark would break the workload. */
export function unlessRedacted(part: Part, what: string): Part {
  if (!JSON.stringify(part).includes(REDACTED)) return part;
  return { leftOut: `${what}. It may hold a secret, so the run wrote the whole patch to a private folder.` };
}

export const ofKind = <Kind extends Edit["kind"]>(edits: Edit[], kind: Kind): Extract<Edit, { kind: Kind }>[] =>
  edits.filter((edit): edit is Extract<Edit, { kind: Kind }> => edit.kind === kind);
