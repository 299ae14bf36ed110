import type { Request } from "../../record/requests.js";
import { counted } from "../../text/quantities.js";
import { overloadAround, type OverloadSpan } from "../facts/overload-spans.js";
import type { Repeat } from "../facts/repeats.js";

export const LIGHTEN = "Lower --parallel or --rate, or stop other work on the machine.";

export const isRateLimited = ({ error }: Request): boolean => error === "429";

/** Whatever the load excuses must be a reason here, or the excuse would turn a failure into a pass. */
export function doubtsAboutLoad(repeats: Repeat[], spells: OverloadSpan[], ownFailures: Request[]): string[] {
  const doubts = repeats.flatMap((facts) => {
    const worst = [facts, ...facts.terminations].map((span) => overloadAround(spells, span)).find(Boolean);
    return worst ? `The machine was overloaded in repeat ${facts.repeat}: ${worst.evidence}. ${LIGHTEN}` : [];
  });
  const [own] = ownFailures;
  if (own) {
    doubts.push(
      `${counted(ownFailures.length, "request")} failed in the probe or nginx itself (${own.error}). ${LIGHTEN}`,
    );
  }
  if (repeats.some(({ requests }) => requests.some(isRateLimited))) {
    doubts.push("The app rate-limited the probe with 429. Lower --rate, or exempt the probe.");
  }
  return doubts;
}
