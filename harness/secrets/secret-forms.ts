/** Finds values that are known to be secret, in the forms that a log or a message gives them. */
import { credentialsIn, type Span } from "./credentials.js";

// A shorter value could be a piece of any word.
const SHORTEST_ANYWHERE = 8;
const KEPT_WHEN_CUT = 12;

/** Messages are full of such values. Hiding every `1` would make them unreadable, and would reveal the secret. */
const isCommonplace = (text: string): boolean => text.length < 4 || /^(true|false|null|none)$/i.test(text);

const ADDRESS = /^([a-z][a-z+]*:\/\/)?(([a-z\d-]+\.)+[a-z]+|[\d.]+|localhost|[a-z][a-z-]*(?=:))(:\d{1,5})?\/?$/;
export const isAddress = (text: string): boolean => ADDRESS.test(text) && /[.:]|localhost/.test(text);

/** The text as part of longer base64, at each of three offsets, without the characters that its neighbours affect. */
function insideBase64(text: string): string[] {
  const bytes = Buffer.from(text);
  return [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString("base64")
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
}

/** A log may show a key line by line, a token without its scheme, or a password escaped for a URL or for JSON. */
function formsOf(secret: string): string[] {
  const parts = [secret.split(/\r?\n/), secret.split(/[\s;,&=:@"']+/)]
    .flat()
    .map((part) => part.trim())
    .filter((part) => part.length >= SHORTEST_ANYWHERE && !isAddress(part.replace(/^\/\//, "")));
  return [secret, secret.trim(), ...parts, ...credentialsIn(secret)]
    .filter((text) => text.trim() !== "")
    .flatMap((text) => [
      text,
      JSON.stringify(text).slice(1, -1),
      encodeURIComponent(Buffer.from(text).toString()),
      ...(isCommonplace(text) ? [] : [Buffer.from(text).toString("base64").replace(/=+$/, "")]),
      ...(text.length >= SHORTEST_ANYWHERE ? insideBase64(text) : []),
    ]);
}

function isWholeWord(before: string, after: string): boolean {
  const followsEscape = /(%[\dA-F]{2}|\\[nrt])$/i.test(before);
  const isInWord = /([a-z\d]|\d\.)$/i.test(before) && !followsEscape;
  // `--node` is a flag, and the analysis reads the time of a `sleep`.
  return !isInWord && !/^([a-z\d]|\.\d)/i.test(after) && !/(\bsleep\s|(^|\s)--)$/.test(before);
}

const isGivenAsValue = (before: string, after: string): boolean =>
  /[=?]$/.test(before) || (/["']$/.test(before) && /^\\?["']/.test(after)) || (/:$/.test(before) && after[0] === "@");

/** `isUsers` is for a text that has none of drainlab's words, such as a log or a command. */
export function finderOf(secrets: string[]): (text: string, isUsers: boolean) => Span[] {
  // They are built on first use, because a large input has many secrets and often no message to search.
  let forms: string[] | undefined;

  function endOf(form: string, text: string, start: number, isUsers: boolean): number | undefined {
    let end = start;
    while (end - start < form.length && text[end] === form[end - start]) end++;
    if (end - start < form.length) return text[end] === "…" ? end : undefined;
    if (form.length >= SHORTEST_ANYWHERE) return end;
    const [before, after] = [text.slice(Math.max(0, start - 8), start), text.slice(end, end + 2)];
    const counts = isUsers || !isCommonplace(form) || isGivenAsValue(before, after);
    return counts && isWholeWord(before, after) ? end : undefined;
  }

  return (text, isUsers) =>
    (forms ??= [...new Set([...new Set(secrets)].flatMap(formsOf))]).flatMap((form) => {
      const spans: Span[] = [];
      const head = form.slice(0, KEPT_WHEN_CUT);
      for (let start = text.indexOf(head); start >= 0; start = text.indexOf(head, start + 1)) {
        const end = endOf(form, text, start, isUsers);
        if (end !== undefined) spans.push([start, end]);
      }
      return spans;
    });
}
