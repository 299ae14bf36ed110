import { expect, test } from "vitest";
import { redactorFor } from "../../secrets/redact.js";
import { planned, setting, THEIRS, web } from "../testing/planned.js";

test("objects with the same change share a sentence, and redaction does not take it for a credential", async () => {
  const published = (name: string) => setting("Secret", name, { metadata: { name, annotations: { to: "*" } } });
  const { notes } = await planned([...web(), published("db-password"), published("cookie")], THEIRS);
  expect(redactorFor([])(notes)).toContain(
    "In the copy of secret/db-password, secret/cookie, annotations are removed, because they could publish the copy",
  );
});
