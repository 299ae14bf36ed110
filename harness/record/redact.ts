export const REDACTED = "[redacted]";

// A shorter text is no secret, and would take pieces out of every word.
const SHORTEST = 4;
const SHORTEST_PART = 8;
/** Credentials that nobody has named, as a hook's command or a pod's log can hold them. */
const LOOKS_SECRET = [
  /eyJ[\w-]{8,}\.[\w-]+\.[\w-]+/g,
  /(?<=\b(?:Bearer|Basic) )[\w.~+/=-]{8,}/g,
  /(?<=(?:token|password|secret|api-?key)(?:=|: ))[^\s&"'[]{8,}/gi,
  /(?<=:\/\/[^\s/:@]{0,100}:)[^\s/@]+(?=@)/g,
];

/** The fields that hold what a pod, the API server or the user wrote. A secret such as `true` must not touch the others. */
const FREE_TEXT = new Set(["detail", "message", "text", "notes", "flags", "exec", "path", "fix", "evidence"]);

/** Within a longer text, at each of the three offsets, less the characters that its neighbours have a part in. */
function insideBase64(text: string): string[] {
  const bytes = Buffer.from(text);
  return [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString("base64")
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
}

/** A log has a key line by line, a token without its scheme, and a password as a URL or JSON needs it. */
function formsOf(secret: string): string[] {
  const parts = [secret.split(/\r?\n/), secret.split(/[\s;,&=:@"']+/)].flat().map((part) => part.trim());
  return [secret, secret.trim(), ...parts.filter(({ length }) => length >= SHORTEST_PART)]
    .filter((text) => text.trim().length >= SHORTEST)
    .flatMap((text) => [
      text,
      JSON.stringify(text).slice(1, -1),
      encodeURIComponent(Buffer.from(text).toString()),
      Buffer.from(text).toString("base64").replace(/=+$/, ""),
      ...(text.length >= SHORTEST_PART ? insideBase64(text) : []),
    ]);
}

export function redactorFor(secrets: string[]): (text: string) => string {
  // The longest first, so that a part of one does not leave the rest of it behind.
  const forms = [...new Set([...new Set(secrets)].flatMap(formsOf))].sort((a, b) => b.length - a.length);
  return (text) => [...forms, ...LOOKS_SECRET].reduce<string>((rest, form) => rest.replaceAll(form, REDACTED), text);
}

function mayHoldFreeText(value: object): boolean {
  for (const key in value) if (FREE_TEXT.has(key) || typeof value[key as keyof object] === "object") return true;
  return false;
}

/** `JSON.stringify`, less the secrets. */
export function stringifierFor(secrets: string[]): (value: object, indent?: number) => string {
  const redact = redactorFor(secrets);
  const clean = (value: unknown): unknown => (typeof value === "string" ? redact(value) : value);
  const replacer = (key: string, value: unknown): unknown =>
    !FREE_TEXT.has(key) ? value : Array.isArray(value) ? value.map(clean) : clean(value);
  // A replacer doubles the cost, and most of a record is requests, which need none.
  return (value, indent) => JSON.stringify(value, mayHoldFreeText(value) ? replacer : undefined, indent);
}
