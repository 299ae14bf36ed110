export const REDACTED = "[redacted]";

// A shorter text is no secret, and would take pieces out of every word.
const SHORTEST = 4;
const SHORTEST_PART = 8;
const JSON_WEB_TOKEN = /eyJ[\w-]{8,}\.[\w-]+\.[\w-]+/g;

/** The fields that hold what a pod, the API server or the user wrote. A secret such as `true` must not touch the others. */
const FREE_TEXT = new Set(["detail", "message", "text", "notes", "flags", "exec", "path", "fix"]);

/** A log has a key line by line, a token without its scheme, and a password as a URL or JSON needs it. */
function formsOf(secret: string): string[] {
  const parts = [secret.split(/\r?\n/), secret.split(/[\s;,&=:@"']+/)].flat().map((part) => part.trim());
  return [secret.trim(), ...parts.filter(({ length }) => length >= SHORTEST_PART)]
    .filter(({ length }) => length >= SHORTEST)
    .flatMap((text) => [
      text,
      JSON.stringify(text).slice(1, -1),
      encodeURIComponent(Buffer.from(text).toString()),
      Buffer.from(text).toString("base64").replace(/=+$/, ""),
    ]);
}

export function redactorFor(secrets: string[]): (text: string) => string {
  // The longest first, so that a part of one does not leave the rest of it behind.
  const forms = [...new Set([...new Set(secrets)].flatMap(formsOf))].sort((a, b) => b.length - a.length);
  return (text) =>
    forms.reduce((rest, form) => rest.replaceAll(form, REDACTED), text).replace(JSON_WEB_TOKEN, REDACTED);
}

/** For `JSON.stringify`. */
export function replacerFor(secrets: string[]): (key: string, value: unknown) => unknown {
  const redact = redactorFor(secrets);
  const clean = (value: unknown): unknown => (typeof value === "string" ? redact(value) : value);
  return (key, value) => (!FREE_TEXT.has(key) ? value : Array.isArray(value) ? value.map(clean) : clean(value));
}
