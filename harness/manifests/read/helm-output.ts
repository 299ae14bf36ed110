/** What Helm prints around the objects. It is blanked, so that every line keeps its number. */

/** From a registry, from a chart's faults, and with `--debug`. None can be a key of a Kubernetes object. */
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

/** Where Helm or kubectl says that it failed, after which some objects may be missing. */
export function failureIn(text: string): number | undefined {
  return /^Error(?:: | from server)/m.exec(text)?.index;
}

/** The first of a template's actions. Rendered files have such text too, in comments and ConfigMaps. */
export function templateActionIn(text: string): number | undefined {
  return /\{\{-?[^{}\n]{0,200}(?:\.Values|\.Release|\.Chart|\binclude ")/.exec(text)?.index;
}
