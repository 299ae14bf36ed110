import { ofType } from "../digest/digest.js";
import { unknownIf, type Answer, type CheckedFacts } from "./checker.js";

export function k6({ digest: { probe } }: Pick<CheckedFacts, "digest">): Answer {
  const methods = new Set(ofType(probe, "replayable").map(({ method }) => method));
  return unknownIf(
    ...new Set(ofType(probe, "k6-failed").map(({ detail }) => detail)),
    methods.size > 0 &&
      `k6 sends a ${[...methods].join(" or ")} again without a word when a kept-alive connection breaks, so a loss cannot be ruled out. ` +
        "Set `noConnectionReuse: true` in the script's options, or send a POST.",
  );
}
