import { z } from "zod";
import { scenarioSchema } from "./schema.js";

/** The text of schema/scenario.schema.json. Draft 7 is the newest that every YAML editor plug-in reads. */
export function renderJsonSchema(): string {
  return `${JSON.stringify(z.toJSONSchema(scenarioSchema, { io: "input", target: "draft-7" }), null, 2)}\n`;
}
