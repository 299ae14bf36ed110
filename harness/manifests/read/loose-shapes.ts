/** Schemas for Kubernetes objects, of which we read a few fields. Other fields pass, and a list may be null. */
import { z } from "zod";
import { expecting } from "../../input/fields.js";
import type { Problems } from "../../input/problems.js";
import { validate } from "../../input/validate.js";
import type { Place } from "../../model/place.js";

export const object = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$loose> =>
  z.looseObject(shape, expecting("a map"));

export const list = <Item extends z.ZodType>(item: Item): z.ZodOptional<z.ZodNullable<z.ZodArray<Item>>> =>
  z.array(item, expecting("a list")).nullish();

const MOST_MISTAKES = 1000;

type ShapeChecker = <Value>(shape: z.ZodType<Value>, value: unknown, place: Place) => Value | undefined;

/** Returns a function that parses values and reports their mistakes, up to a limit. */
export function shapeChecker(problems: Problems): ShapeChecker {
  let mistakes = 0;
  return (shape, value, place) => {
    if (mistakes > MOST_MISTAKES) return undefined;
    const { data, error } = shape.safeParse(value);
    mistakes += error?.issues.length ?? 0;
    if (mistakes > MOST_MISTAKES)
      problems.at(place, `the input has over ${MOST_MISTAKES} mistakes, and was not checked past this point`);
    else if (error) validate(shape, value, place, problems);
    return data;
  };
}
