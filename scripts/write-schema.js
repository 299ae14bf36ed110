import { writeFile } from "node:fs/promises";
import { renderJsonSchema } from "../dist/harness/scenario/schema/json-schema.js";

await writeFile(new URL("../schema/scenario.schema.json", import.meta.url), renderJsonSchema());
