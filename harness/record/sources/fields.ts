/** The parts from which each source's entries are described. */
import { z } from "zod";

/** Keeps a time well within what a `Date` can hold. */
export const MOST_MS = 1e14;

export const text = z.string();
export const number = z.number();
export const flag = z.boolean();
export const timeMs = number.min(-MOST_MS).max(MOST_MS);

/** One of a list of names. The reader accepts any text, because a later version may add to the list. */
export const oneOf = <Name extends string>(): z.ZodType<Name> => z.custom<Name>((value) => typeof value === "string");

/** A source's entries, from its table of schemas by `type`. */
export type EntryOf<Schemas> = { [Type in keyof Schemas]: { type: Type } & z.infer<Schemas[Type]> }[keyof Schemas];
