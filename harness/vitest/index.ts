/** `drainlab/vitest`. Importing it adds the matchers to `expect`. */
import { expect } from "vitest";
import type { FindingId } from "../model/trial.js";
import { matchers, type Which } from "./matchers.js";

export type { Which };

declare module "vitest" {
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- vitest's own declaration has this default
  interface Matchers<T = any> {
    /** Each of these trials has the verdict `pass`. */
    toSurvive(which?: Which): T;
    /** Each of these trials has the verdict `fail`, with all of these causes or findings. */
    toFailBecause(reasons: FindingId | readonly FindingId[], which?: Which): T;
    /** Each trial and claim ended as its scenario expects, as exit code 0 says. */
    toEndAsExpected(): T;
  }
}

expect.extend(matchers);
