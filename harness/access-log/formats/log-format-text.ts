/** Finds the format in what people paste: the bare string, nginx's directive, or the line of a ConfigMap. */

const DIRECTIVE = /^log_format\s+\S+\s+(?:escape=\w+\s+)?/;
const CONFIG_MAP_KEY = /^log-format-upstream:\s*(?:[>|][+-]?\s)?/;
const PIECE = /'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|#.*|([^\s'";]+)/g;
const ESCAPES: Record<string, string> = { t: "\t", n: "\n", r: "\r" };

/** A bare format can start and end with a double quote too, as `"$request" "$status"` does. */
const isQuoted = (text: string): boolean => /^'.*'\s*;?$|^"(?:[^"\\]|\\.)*"\s*;?$/s.test(text);

export function templateOf(pasted: string): string {
  const isDirective = DIRECTIVE.test(pasted.trim());
  const text = pasted.trim().replace(DIRECTIVE, "").replace(CONFIG_MAP_KEY, "").trim();
  const pieces =
    isDirective || isQuoted(text)
      ? [...text.matchAll(PIECE)].map(([, single, double, word]) => single ?? double ?? word ?? "")
      : [text];
  return (
    pieces
      .join("")
      // A ConfigMap's YAML folds a long format over several lines.
      .replace(/[ \t]*\r?\n\s*/g, " ")
      .replace(/\\(["'\\tnr])/g, (_, character: string) => ESCAPES[character] ?? character)
      .trim()
  );
}
