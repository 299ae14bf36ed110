/** Finds what the user's programs printed. It can hold secrets that we cannot detect, so sharing it is opt-in. */

/** The lines that follow it are indented. Records of every version have it. */
export const LOG_HEADING = "Its last log lines:";
export const LEFT_OUT =
  "Its output is left out, since it can hold secrets. A run at a terminal shows it, and --include-logs keeps it.";

/** With these reasons a container's message is its own, and often the end of its log. With others it is the runtime's. */
export const OWN_EXITS = ["Error", "Completed", "OOMKilled"];

const KUBELETS_WORDS = String.raw`HTTP probe failed with statuscode: \d+|Get "|dial tcp |command .*timed out|timeout: |service unhealthy`;
/** The kubelet quotes what an `exec` probe printed. */
export const PROBE_OUTPUT = new RegExp(String.raw`(?<= probe (?:failed|warning): )(?!\s*$|${KUBELETS_WORDS})[^]+`, "g");

const NOTICE = LEFT_OUT.replaceAll(".", "\\.");

/** Each matches the output alone, and is paired with what takes its place. */
const QUOTES: [RegExp, string][] = [
  [new RegExp(String.raw`${LOG_HEADING}(?:\n  [^\n]*)+`, "g"), LEFT_OUT],
  [
    new RegExp(
      String.raw`(?<=(?:k6 exited with \w+|Make its scenarios run longer|The k6 script sent no request|can with --k6-binary)\.\n)(?!${NOTICE})[^]+`,
      "g",
    ),
    LEFT_OUT,
  ],
  // The rest is how earlier records, and the kubelet's events, quote it.
  [new RegExp(String.raw`(?<=exited with code -?\d+ \((?:${OWN_EXITS.join("|")})): [^]*(?=\)\.)`, "g"), ""],
  [PROBE_OUTPUT, "[left out]"],
  [/(?<=lifecycle hook \([^]{0,2000}\) for Container [^]{0,200} failed) - error: [^]*/g, ""],
];

/** Replaces each quote of such output with the result of `change`, which also gets the quote's usual stand-in. */
export function mapUsersOutput(text: string, change: (output: string, standIn: string) => string): string {
  return QUOTES.reduce((rest, [quote, standIn]) => rest.replace(quote, (output) => change(output, standIn)), text);
}

export const withoutUsersOutput = (text: string): string => mapUsersOutput(text, (_, standIn) => standIn);
