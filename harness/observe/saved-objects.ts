import { isPlainObject } from "../basics/plain-object.js";
import { namesCredential } from "../secrets/credentials.js";
import { REDACTED, redactorFor, type Redactor } from "../secrets/redact.js";
import { OWN_EXITS, withoutUsersOutput } from "../secrets/users-output.js";

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
const redactUnnamed = redactorFor([]);

/** A JSON replacer for pods, nodes and events. `redact` knows the pods' secrets, and gets no names or states. */
export function withoutSecrets(redact: Redactor): (key: string, value: unknown) => unknown {
  return (key, value) => {
    if (key === LAST_APPLIED) return REDACTED;
    if ((key === "env" || key === "httpHeaders") && Array.isArray(value))
      return (value as { value?: string }[]).map((it) => (it.value ? { ...it, value: REDACTED } : it));
    if ((key === "command" || key === "args") && Array.isArray(value)) return redact.words(value.map(String));
    if (key === "terminated" && isPlainObject(value) && OWN_EXITS.includes(String(value.reason)))
      return { ...value, message: undefined };
    if (key === "annotations" && isPlainObject(value))
      return Object.fromEntries(
        Object.entries(value).map(([name, text]) => [name, namesCredential(name) ? REDACTED : redact(String(text))]),
      );
    if (typeof value !== "string") return value;
    const text = key === "message" ? redact(withoutUsersOutput(value)) : redactUnnamed(value);
    // The reader of dumps takes these characters for a damaged file, and a message can have them.
    return text.replace(/[\0\ufffd]/g, "?");
  };
}
