import { isPlainObject } from "../basics/plain-object.js";
import { credentialSpans, namesCredential, type Span } from "./credentials.js";
import { finderOf } from "./secret-forms.js";
import { mapUsersOutput, withoutUsersOutput } from "./users-output.js";

export const REDACTED = "[redacted]";

export interface Redactor {
  /** For a message, which has drainlab's or Kubernetes' words around whatever it quotes. */
  (text: string): string;
  /** For what a program of the user's printed. */
  output(text: string): string;
  /** For a command, where one word can mark the next as a secret. `isOurs` is set for drainlab's own flags. */
  words(words: string[], isOurs?: boolean): string[];
}

/** Overlapping spans are merged, so that redacting a part of a secret does not leave the rest behind. */
function redactSpans(text: string, spans: Span[]): string {
  let [kept, at] = ["", 0];
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    if (start >= at) kept += text.slice(at, start) + REDACTED;
    at = Math.max(at, end);
  }
  return kept + text.slice(at);
}

// A plain `sleep` is never redacted: the analysis reads its duration, and it cannot hold a secret.
const PLAIN_WAIT = /^(?:(?:\/[a-z/]*)?(?:ba)?sh -c )?(?:\/[a-z/]*)?sleep\s+[\d.]+s?$/;

export function redactorFor(secrets: string[]): Redactor {
  const findKnown = finderOf(secrets);

  function spansIn(text: string, isUsers: boolean): Span[] {
    const marks = [...text.matchAll(/\[redacted\]/g)].map(({ index }) => index);
    const isRedacted = ([start]: Span): boolean => marks.some((at) => start >= at && start < at + REDACTED.length);
    return [...findKnown(text, isUsers), ...credentialSpans(text)].filter((span) => !isRedacted(span));
  }

  function words(all: string[], isOurs = false): string[] {
    if (PLAIN_WAIT.test(all.join(" ").trim())) return all;
    const spans = spansIn(all.join("\n"), !isOurs);
    let next = 0;
    return all.map((word) => {
      const from = next;
      next += word.length + 1;
      const own = spans.map(([start, end]): Span => [Math.max(start - from, 0), Math.min(end - from, word.length)]);
      const inWord = own.filter(([start, end]) => end > start);
      return redactSpans(word, inWord);
    });
  }

  const output = (text: string): string => redactSpans(text, spansIn(text, true));
  return Object.assign((text: string) => redactSpans(text, spansIn(text, false)), { output, words });
}

/** Only these fields hold text from a pod, the API server or the user. A secret like `true` must not alter others. */
const FREE_TEXT = new Set([
  ...["detail", "message", "text", "notes", "path", "fix", "evidence", "about", "flags", "exec"],
  ...["inconclusiveReasons", "caveats", "warnings", "reasons"],
]);
const COMMANDS = new Set(["exec", "command", "args", "flags"]);
/** The user's own structures, in which any text can be a secret. */
const FREE_FORM = new Set(["patches", "kindConfig", "setup", "answer"]);
const NAMED_VALUES = new Set(["env", "httpHeaders"]);
/** The kubelet or the sample app wrote these entries. The analysis reads them, and a secret matches only by chance. */
const NOT_THE_USERS = new Set<unknown>(["node", "pod", "output", "exec-started", "exec-ended"]);

/** For a message about a file that could not be read, whose secrets are therefore not known. */
export const mayBeSecretAt = (path: readonly PropertyKey[]): boolean =>
  path.some((key) => /^(data|stringData|env|httpHeaders|headers|body)$/.test(String(key))) ||
  namesCredential(String(path.at(-1)));

export interface Sharing {
  /** Keeps what the user's programs printed, without the secrets that can be recognised. */
  includeLogs?: boolean;
  /** Gets each `detail` that lost such output, as `includeLogs` would have kept it. */
  onLeftOut?: (detail: string) => void;
}

const isText = (value: unknown): value is string => typeof value === "string";

/** Returns a function that copies an entry, a run or a result without its secrets and the user's logs. */
export function cleanerFor(secrets: string[], { includeLogs, onLeftOut }: Sharing = {}): <T>(value: T) => T {
  const [redactAll, redactUnnamed] = [redactorFor(secrets), redactorFor([])];

  function cleanText(text: string, key: string, redact: Redactor): string {
    const whole = (): string => redact(mapUsersOutput(text, (output) => redact.output(output)));
    if (includeLogs) return whole();
    const shared = withoutUsersOutput(text);
    if (shared !== text && key === "detail") onLeftOut?.(whole());
    return redact(shared);
  }

  function clean(value: unknown, key: string, isFreeForm: boolean, redact: Redactor): unknown {
    if (isText(value) && isFreeForm) return namesCredential(key) ? REDACTED : redact(value);
    if (isText(value)) return FREE_TEXT.has(key) ? cleanText(value, key, redact) : value;
    if (Array.isArray(value)) {
      if (COMMANDS.has(key) && value.every(isText)) return redact.words(value, key === "flags");
      return value.map((item) => clean(item, key, isFreeForm, redact));
    }
    if (!isPlainObject(value)) return value;
    if (NAMED_VALUES.has(key) && value.value) return { ...value, value: REDACTED };
    const own = NOT_THE_USERS.has(value.type) || value.reason === "Killing" ? redactUnnamed : redact;
    return Object.fromEntries(
      Object.entries(value).map(([name, child]) => [name, clean(child, name, isFreeForm || FREE_FORM.has(name), own)]),
    );
  }

  return <T>(value: T) => clean(value, "", false, redactAll) as T;
}

function mayHoldFreeText(value: object): boolean {
  for (const key in value) if (FREE_TEXT.has(key) || typeof value[key as keyof object] === "object") return true;
  return false;
}

/** Like `JSON.stringify`, but without the secrets and the user's logs. */
export function stringifierFor(secrets: string[], sharing?: Sharing): (value: object, indent?: number) => string {
  const clean = cleanerFor(secrets, sharing);
  // Most of a record is requests, which need no copy.
  return (value, indent) => JSON.stringify(mayHoldFreeText(value) ? clean(value) : value, undefined, indent);
}
