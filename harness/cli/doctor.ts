import { drainlabHome } from "../cluster/context.js";
import type { NodeImageName } from "../cluster/images.js";
import { EXIT } from "../errors.js";
import { diagnose } from "../provision/host/diagnose.js";
import { renderJson } from "../report/json.js";
import { plainText } from "../text/plain-text.js";

const INDENT = " ".repeat(18);

export async function doctor(flags: { json?: boolean; nodeImage?: NodeImageName }): Promise<number> {
  const checks = await diagnose(flags.nodeImage, drainlabHome());
  const ready = checks.every(({ status }) => status !== "lacking");
  if (flags.json) {
    process.stdout.write(renderJson({ ready, checks }));
  } else {
    for (const { name, status, found, fix } of checks) {
      const text = (fix ? `${found}\n${fix}` : found).replaceAll("\n", `\n${INDENT}`);
      console.log(plainText(`${status.padEnd(9)}${name.padEnd(9)}${text}`));
    }
    console.log(ready ? "\nThis machine can run a cluster." : "\nThis machine cannot run a cluster yet.");
  }
  return ready ? EXIT.expected : EXIT.environment;
}
