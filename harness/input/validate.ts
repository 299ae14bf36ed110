import type { z } from "zod";
import { isPlainObject } from "../basics/plain-object.js";
import { within, type Place } from "../model/place.js";
import type { Problems } from "./problems.js";

type Issue = z.core.$ZodIssue;

export function validate(schema: z.ZodType, value: unknown, place: Place, problems: Problems): void {
  for (const issue of schema.safeParse(value).error?.issues ?? []) report(issue, place, problems);
}

/** The keys of a map that are valid by themselves. Later checks use these, so that one mistake hides no others. */
export function validKeys<T extends z.ZodObject<Record<string, z.ZodType>>>(
  schema: T,
  value: unknown,
): Partial<z.output<T>> {
  const entries = Object.entries(schema.shape).flatMap(([key, field]) => {
    const parsed = isPlainObject(value) && key in value ? field.safeParse(value[key]) : undefined;
    return parsed?.success ? [[key, parsed.data]] : [];
  });
  return Object.fromEntries(entries) as Partial<z.output<T>>;
}

function report(issue: Issue, parent: Place, problems: Problems): void {
  const place = within(parent, ...issue.path);
  if (issue.code === "unrecognized_keys") {
    const messages = issue.message.split("\n");
    issue.keys.forEach((key, index) => problems.at(within(place, key), messages[index] ?? issue.message));
    return;
  }
  const meant = issue.code === "invalid_union" ? issue.errors.find((branch) => !branch.some(isWrongType)) : undefined;
  if (meant) meant.forEach((inner) => report(inner, place, problems));
  else problems.at(place, issue.message);
}

function isWrongType(issue: Issue): boolean {
  if (issue.path.length > 0) return false;
  if (issue.code === "invalid_union") return issue.errors.every((branch) => branch.some(isWrongType));
  return issue.code === "invalid_type";
}
