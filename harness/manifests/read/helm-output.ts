/** Recognises the text that Helm prints around the objects. It is blanked, so that every line keeps its number. */

/** Helm's lines about a registry, a chart's faults and `--debug`. None can be a key of a Kubernetes object. */
const LOG_LINE = /^(?:(?:Pulled|Digest|WARNING|Warning): |\w+\.go:\d+: |level=(?:WARN|INFO|DEBUG) ).*/gm;
const RELEASE_START = /^(?:Release "|NAME: |HOOKS:$|MANIFEST:$)/;

/** Whether it is what `helm install --dry-run` or `helm get all` prints. */
const isRelease = (text: string): boolean => /^MANIFEST:\n+---$/m.test(text);

/** A release's status and values come before its hooks and its manifest, and its notes come after them. */
function withoutStatusAndNotes(text: string): string {
  let part: "objects" | "status" | "notes" = "objects";
  return text.replace(/^.+/gm, (line) => {
    if (line === "HOOKS:" || line === "MANIFEST:") {
      part = "objects";
      return "";
    }
    if (RELEASE_START.test(line)) part = "status";
    else if (line === "NOTES:" && part === "objects") part = "notes";
    return part === "objects" ? line : "";
  });
}

export function withoutHelmsLines(text: string): string {
  return (isRelease(text) ? withoutStatusAndNotes(text) : text).replace(LOG_LINE, "");
}

/** The index at which Helm or kubectl reports a failure, after which some objects may be missing. */
export function failureIn(text: string): number | undefined {
  return /^Error(?:: | from server)/m.exec(text)?.index;
}

/** The index of the first template action. Rendered files can have such text too, in comments and ConfigMaps. */
export function templateActionIn(text: string): number | undefined {
  return /\{\{-?[^{}\n]{0,200}(?:\.Values|\.Release|\.Chart|\binclude ")/.exec(text)?.index;
}
