import fc from "fast-check";
import { expect, test } from "vitest";
import { REDACTED, redactorFor, stringifierFor } from "./redact.js";

const QUICK = { seed: 1, numRuns: 300 };
const FORMS = {
  plain: (text: string) => text,
  JSON: (text: string) => JSON.stringify(text).slice(1, -1),
  "URL-encoded": encodeURIComponent,
  base64: (text: string) => Buffer.from(text).toString("base64"),
};

const anySecret = fc.oneof(fc.string({ minLength: 8 }), fc.string({ minLength: 8, unit: "binary" }));
const written = (entry: object, secrets: string[]) =>
  JSON.parse(stringifierFor(secrets)(entry)) as Record<string, unknown>;

test.each(Object.entries(FORMS))("no secret survives in free text: %s", (_, encode) => {
  const field = fc.constantFrom("detail", "message", "text", "notes", "flags", "exec", "path", "fix");
  fc.assert(
    fc.property(anySecret, fc.array(anySecret), field, fc.boolean(), (secret, others, key, isList) => {
      const text = `<${encode(secret)}> and again <${encode(secret)}>`;
      const kept = String(written({ [key]: isList ? [text] : text }, [...others, secret])[key]);
      expect(kept).not.toContain(encode(secret));
      expect(kept).toContain(REDACTED);
    }),
    QUICK,
  );
});

test("other fields are untouched, even where they equal a secret", () => {
  fc.assert(
    fc.property(anySecret, (secret) => {
      const entry = { type: secret, pod: secret, victims: [secret], atMs: 12_345_678, ready: true };
      expect(written(entry, [secret, "12345678", "true"])).toEqual(entry);
    }),
    QUICK,
  );
});

test.each([
  ["a token without its scheme", ["Bearer abcd1234"], "bad token abcd1234", `bad token ${REDACTED}`],
  ["one line of a key", ["first-line\nsecond-line\n"], "at second-line", `at ${REDACTED}`],
  ["the password of a URL", ["postgres://me:hunter2222@db"], "wrong: hunter2222", `wrong: ${REDACTED}`],
  ["a value in base64", ["hunter2222"], "got aHVudGVyMjIyMg==", `got ${REDACTED}==`],
  ["the whole of a secret that holds another", ["abcd", "abcd-efgh"], "abcd-efgh", REDACTED],
  ["a JSON web token that it was not told of", [], "got eyJhbGciOiJub25lIn0.e30.c2ln", `got ${REDACTED}`],
  ["a value inside other base64", ["hunter2222"], "got Ym9iOmh1bnRlcjIyMjI=", `got Ym9iOm${REDACTED}I=`],
  ["a hook's token", [], "curl -H 'Authorization: Bearer abcd1234' x", `curl -H 'Authorization: Bearer ${REDACTED}' x`],
  [
    "a password that it was not told of",
    [],
    "curl http://me:hunter2@x?token=abcd1234",
    `curl http://me:${REDACTED}@x?token=${REDACTED}`,
  ],
  ["nothing for a value too short to be a secret", ["", "on", "1"], "connection 1", "connection 1"],
])("takes out %s", (_, secrets, text, left) => {
  expect(redactorFor(secrets)(text)).toBe(left);
});
