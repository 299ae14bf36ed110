import { fileURLToPath } from "node:url";
import { createGenerator } from "ts-json-schema-generator";

/** The JSON Schema of result.json, from its type and the type's comments. */
export function resultSchema() {
  const generator = createGenerator({
    path: fileURLToPath(new URL("../harness/model/result.ts", import.meta.url)),
    tsconfig: fileURLToPath(new URL("../tsconfig.json", import.meta.url)),
    skipTypeCheck: true,
    // A later release may add fields.
    additionalProperties: true,
  });
  return generator.createSchema("RunResult");
}
