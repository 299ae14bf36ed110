import { countBy } from "../../basics/tally.js";
import { unknownIf, type Checker } from "./checker.js";

export const cleanBaseline: Checker = ({ repeats }) => {
  const reasons = repeats.map(({ repeat, baselineFailures }) => {
    const kinds = Object.entries(countBy(baselineFailures, ({ error }) => error)).map(
      ([error, n]) => `${n} × ${error}`,
    );
    return (
      baselineFailures.length > 0 &&
      `The baseline of repeat ${repeat} had errors before anything was disrupted (${kinds.join(", ")}). ` +
        "Make the workload answer cleanly at rest first."
    );
  });
  return unknownIf(...reasons);
};
