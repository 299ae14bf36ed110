/** What the declaration of an option holds, and a function to declare each kind of option. */
import { alternatives } from "../text/wording.js";

/** A command gets a `Value`. A caller of the API gives an `Input`. */
export interface Option<Value = unknown, Input = unknown> {
  help: string;
  /** Stands for the value in the help, such as `<seconds>`. A switch has none. */
  placeholder?: string;
  short?: string;
  /** Only describes what the command does without the option. Nothing is filled in, since a scenario may set it. */
  default?: string;
  /** The topic under which the help lists an option that commands share. */
  group?: string;
  isRepeatable?: boolean;
  isRequired?: boolean;
  /** For a switch that is on until `--no-NAME` turns it off. */
  isNegated?: boolean;
  /** The options that cannot be given with this one. */
  conflicts?: string[];
  choices?: readonly string[];
  /** The form of a valid value. Ranges are checked later, with the same limits as a scenario's. */
  form?: { pattern: RegExp; expected: string };
  /** The names and values in one word, for an option that gives each name one value. */
  pairsIn?: (word: string) => string[][];
  /** What to do instead of giving a second value. */
  insteadOfRepeating?: string;
  /** `false` leaves it out of the command that repeats a trial. A function takes the secrets out of a value there. */
  inTrialCommand?: false | ((word: string) => string);
  /** Makes the value from one or more words that have the right form. */
  convert(this: void, words: string[]): Value;
  /** Never set: it only carries the type. */
  input?: Input;
}

/** By name. The option `routeLag` is the flag `--route-lag`. */
export type Options = Record<string, Option>;

export type OneOrMore<T> = T | readonly T[];

/** The checked values, as a command gets them. */
export type Values<T extends Options> = { [Name in keyof T]?: ReturnType<T[Name]["convert"]> } & {
  [Name in keyof T as T[Name] extends { isRequired: true } ? Name : never]: ReturnType<T[Name]["convert"]>;
};

/** What a caller of the API may give. */
export type Inputs<T extends Options> = { [Name in keyof T]?: T[Name]["input"] };

type Details = Partial<Omit<Option, "convert" | "input">>;

export function toggle(help: string, details?: Details): Option<boolean, boolean> {
  return { help, convert: () => !details?.isNegated, ...details };
}

export function text<Input = string>(placeholder: string, help: string, details?: Details): Option<string, Input> {
  return { placeholder, help, convert: ([word = ""]) => word, ...details };
}

export function list<Input = string>(
  placeholder: string,
  help: string,
  details?: Details,
): Option<string[], OneOrMore<Input>> {
  return { placeholder, help, isRepeatable: true, convert: (words) => words, ...details };
}

/** Seconds, or text such as `6s`. */
export const time = (help: string, details?: Details): Option<string, number | string> =>
  text("<seconds>", help, details);

/** It refuses an empty value, so that an unset variable, as in `--context "$CONTEXT"`, cannot mean another cluster. */
export function name(placeholder: string, help: string, details?: Details): Option<string, string> {
  return text(placeholder, help, { form: { pattern: /\S/, expected: "a name" }, ...details });
}

export function number(help: string, details?: Details): Option<number, number> {
  const form = { pattern: /^\s*-?\d+(\.\d+)?\s*$/, expected: "a number" };
  return { placeholder: "<n>", help, form, convert: ([word]) => Number(word), ...details };
}

export function choice<const T extends string>(choices: readonly T[], help: string, details?: Details): Option<T, T> {
  const form = { pattern: new RegExp(`^(${choices.join("|")})$`), expected: alternatives(choices) };
  return { placeholder: "<name>", help, choices, form, convert: ([word]) => word as T, ...details };
}

export function labels(help: string): Option<Record<string, string>, OneOrMore<string>> {
  const pattern = /^\s*[\w./-]+=[\w.-]*\s*(,\s*[\w./-]+=[\w.-]*\s*)*$/;
  const pairsIn = (word: string): string[][] => word.split(",").map((pair) => pair.trim().split("="));
  return {
    ...list("<labels>", help, { form: { pattern, expected: "labels such as role=client,team=shop" }, pairsIn }),
    convert: (words) => Object.fromEntries(words.flatMap(pairsIn)) as Record<string, string>,
  };
}

export function group<T extends Options>(title: string, options: T): T {
  return Object.fromEntries(Object.entries(options).map(([key, option]) => [key, { ...option, group: title }])) as T;
}

export function flagOf(name: string, option?: Option): string {
  return `--${option?.isNegated ? "no-" : ""}${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** Such as `-f, --filename <path>`. */
export function usageOf(name: string, option: Option): string {
  return [option.short && `${option.short},`, flagOf(name, option), option.placeholder].filter(Boolean).join(" ");
}

/** The option's line of help, with its choices and its default. */
export function describe({ help, choices, default: usual, isRequired, isRepeatable }: Option): string {
  const notes = [
    choices && alternatives(choices),
    usual && `default: ${usual}`,
    isRequired && "required",
    isRepeatable && "repeatable",
  ].filter(Boolean);
  return notes.length > 0 ? `${help} (${notes.join("; ")})` : help;
}
