/** Does what `drainlab report FOLDER` does, and prints its time without Node's start, and the process's peak memory. */
import { join } from "node:path";
import { judgeInLittleMemory } from "../harness/commands/judge.js";
import { renderTerminal } from "../harness/report/terminal.js";
import { writeReports } from "../harness/report/write.js";

const folder = process.argv[2] ?? "";
const startMs = performance.now();
const judged = await judgeInLittleMemory(join(folder, "record"));
renderTerminal(judged.result, { color: false });
await writeReports(folder, judged);
const megabytes = Math.round((process.resourceUsage().maxRSS * 1024) / 1e6);
console.log(JSON.stringify({ seconds: Math.round(performance.now() - startMs) / 1000, megabytes }));
