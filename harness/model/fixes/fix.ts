import type { Change, Finding } from "../result.js";
import type { Edit } from "./edit.js";

export interface FixChange extends Change {
  /** How a comment begins in that code. With it, the fix's text names the place at the end of the code. */
  comment?: "#" | "//" | ";";
  /** Has the fix's text name the place on a line before the code, which may be in any language. */
  isPlaceFirst?: boolean;
  /** The same change for a patch. A change that is not to the manifests has none. */
  edits?: Edit[];
}

export interface Fix {
  /** It has no full stop at its end. */
  advice: string;
  changes: FixChange[];
  /** Set if the advice asks for something that none of the changes makes. */
  asksForMore?: boolean;
  /** Its text is one line, with the code after the advice. */
  isOneLine?: boolean;
}

export const adviceOnly = (advice: string): Fix => ({ advice, changes: [] });

/** A line of YAML for the manifests. */
export const inManifest = (where: string, code: string, ...edits: Edit[]): FixChange => ({
  where,
  code,
  comment: "#",
  ...(edits.length > 0 && { edits }),
});

/** A fix as a finding has it. */
export function printed({ advice, changes, isOneLine }: Fix): Pick<Finding, "fix" | "changes"> {
  if (changes.length === 0) return { fix: `${advice}.` };
  const lines = changes.map(({ code, comment, where, isPlaceFirst }) =>
    isPlaceFirst ? `# ${where}:\n${code}` : comment ? `${code} ${comment} ${where}` : code,
  );
  const fix = [`${advice}:`, ...lines].join(isOneLine ? " " : "\n");
  return { fix, changes: changes.map(({ where, code }) => ({ where, code })) };
}
