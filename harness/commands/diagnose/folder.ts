/** A diagnosis is often made again with more evidence. It replaces an earlier one, and nothing that the user wrote. */
import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Problems } from "../../input/problems.js";
import { readText } from "../../input/read-text.js";
import type { Diagnosed } from "../../model/incident.js";
import { renderIncidentHtml } from "../../report/incident/page.js";
import { renderJson } from "../../report/json.js";
import { writeReport } from "../../report/write.js";
import { show } from "../../text/wording.js";
import { MOST_BYTES } from "../lint/output-file.js";

export const FILES = { json: "diagnosis.json", page: "report.html", scenario: "scenario.yaml" };

const headOf = (text: string): string =>
  `# Written by drainlab diagnose, which replaces this file only while it is unchanged (${createHash("sha256").update(text).digest("hex").slice(0, 8)}).\n`;

export async function checkFolder(folder: string, problems: Problems): Promise<void> {
  const has = (name: string): boolean => existsSync(join(folder, name));
  const refuse = (cause: string): void => problems.about("--out", `${cause}; name another folder`);
  async function textOf(name: string): Promise<string> {
    const read = await readText(join(folder, name), MOST_BYTES);
    return "text" in read ? read.text : "";
  }
  if (existsSync(folder) && !statSync(folder).isDirectory()) return refuse(`${show(folder)} is a file`);
  if (has(FILES.page) && !has(FILES.json))
    return refuse(`${show(folder)} has a ${FILES.page} that diagnose did not write`);
  if (has(FILES.json) && !(await textOf(FILES.json)).includes('"failedAtStopOrStart"'))
    return refuse(`${show(folder)} has a ${FILES.json} that diagnose did not write`);
  if (!has(FILES.scenario)) return;
  const text = await textOf(FILES.scenario);
  if (!text.startsWith(headOf(text.slice(text.indexOf("\n") + 1))))
    refuse(`${show(folder)} has a ${FILES.scenario} that you wrote or changed`);
}

export async function writeFolder(folder: string, diagnosed: Diagnosed, scenario: string | undefined): Promise<void> {
  await writeReport(folder, FILES.json, renderJson(diagnosed.incident));
  await writeReport(folder, FILES.page, renderIncidentHtml(diagnosed));
  if (scenario === undefined) await rm(join(folder, FILES.scenario), { force: true });
  else await writeReport(folder, FILES.scenario, headOf(scenario) + scenario);
}
