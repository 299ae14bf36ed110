const NAMES = ["Server", "X-Powered-By"];
const MOST_CHARACTERS = 60;
/** A header is shown between backticks, so one of its own would end the code span. */
const NOT_PLAIN = /[^ -~]|`/g;

/** The headers by which an answer names its server. The keys of `headers` are in lower case. */
export function serverHeadersIn(headers: Record<string, unknown>): string[] {
  return NAMES.flatMap((name) =>
    [headers[name.toLowerCase()]]
      .flat()
      .filter((value) => typeof value === "string")
      .slice(0, 2)
      .map((value) => `${name}: ${value.slice(0, MOST_CHARACTERS).replace(NOT_PLAIN, "?")}`),
  );
}
