import { expect } from "vitest";

/** Equals a list of as many strings, each of which contains its text. */
export const containing = (...texts: string[]): unknown[] => texts.map((text) => expect.stringContaining(text));
