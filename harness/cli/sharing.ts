import type { Progress } from "../run/progress.js";
import type { Sharing } from "../secrets/redact.js";

/** A log that the record leaves out is still shown at a terminal, but not in CI, where the output is stored. */
export function sharingFor(
  { includeLogs }: Pick<Sharing, "includeLogs">,
  progress: Pick<Progress, "note">,
  { isTTY }: { isTTY?: boolean } = process.stderr,
  { CI = "" }: NodeJS.ProcessEnv = process.env,
): Sharing {
  const isWatched = isTTY && ["", "0", "false"].includes(CI);
  return { includeLogs, onLeftOut: isWatched ? (detail) => progress.note(`Shown only here: ${detail}`) : undefined };
}
