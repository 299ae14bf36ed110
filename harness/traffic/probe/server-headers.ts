const NAMES = ["Server", "X-Powered-By"];
const MOST_CHARACTERS = 60;

/** The headers by which an answer names its server. The keys of `headers` are in lower case. */
export function serverHeadersIn(headers: Record<string, unknown>): string[] {
  return NAMES.flatMap((name) =>
    [headers[name.toLowerCase()]]
      .flat()
      .filter((value) => typeof value === "string")
      .slice(0, 2)
      .map((value) => `${name}: ${value.slice(0, MOST_CHARACTERS)}`),
  );
}
