import { fileURLToPath } from "node:url";
import { createGenerator } from "ts-json-schema-generator";

/** The JSON Schema of result.json, from the built declaration of its type, with that type's comments. */
export function resultSchema() {
  const generator = createGenerator({
    path: fileURLToPath(new URL("../dist/harness/model/result.d.ts", import.meta.url)),
    skipTypeCheck: true,
    // A later release may add fields.
    additionalProperties: true,
  });
  return generator.createSchema("RunResult");
}
