import { Problems } from "../input/problems.js";
import { mismatch, show, suggest } from "../text/wording.js";
import { flagOf, type Option, type Options, type Values } from "./option.js";

/**
 * Checks and converts what the command line or a caller of the API gave. An option may be in several of the `sources`,
 * with one value or a list. It keeps all of its values or is refused: a later one never replaces an earlier one.
 * @throws InputError
 */
export function readOptions<T extends Options>(options: T, ...sources: object[]): Values<T> {
  const problems = new Problems();
  const given = new Map<string, unknown[]>();
  for (const [name, value] of sources.flatMap((source) => Object.entries<unknown>({ ...source }))) {
    // A switch that is set to what it is anyway counts as not given.
    const values = [value].flat().filter((it) => it !== undefined && it !== (options[name]?.isNegated ?? false));
    if (values.length > 0) given.set(name, [...(given.get(name) ?? []), ...values]);
  }
  for (const name of [...given.keys()].filter((name) => !Object.hasOwn(options, name)))
    problems.about(show(name), `there is no such option${suggest(name, Object.keys(options))}`);

  const read: Record<string, unknown> = {};
  for (const [name, option] of Object.entries(options)) {
    const refuse = (message: string): void => problems.about(flagOf(name, option), message);
    const values = given.get(name);
    if (!values && option.isRequired) refuse(`is required; give ${option.help}`);
    if (!values) continue;
    for (const other of option.conflicts ?? []) if (given.has(other)) refuse(`cannot be used with ${flagOf(other)}`);
    const words = values.map(String);
    const mistake = values.map((value) => wrongForm(option, value)).find(Boolean) ?? droppedValue(option, words);
    if (mistake) refuse(mistake);
    else read[name] = option.convert(words);
  }
  problems.throwIfAny();
  return read as Values<T>;
}

function wrongForm({ placeholder, form }: Option, value: unknown): string | undefined {
  if (!placeholder) return typeof value === "boolean" ? undefined : mismatch("true or false", value);
  if (typeof value !== "string" && typeof value !== "number") return mismatch(form?.expected ?? "text", value);
  return form && !form.pattern.test(String(value)) ? mismatch(form.expected, value) : undefined;
}

/** No message quotes a value, which may be a secret. */
function droppedValue(option: Option, words: string[]): string | undefined {
  const { isRepeatable, convert, pairsIn = () => [], insteadOfRepeating = "Keep one." } = option;
  if (!isRepeatable && new Set(words.map((word) => String(convert([word])))).size > 1)
    return `is given more than once, and takes one value. ${insteadOfRepeating}`;
  const pairs = words.flatMap(pairsIn);
  const [name] = pairs.find(([name, value]) => pairs.some((other) => other[0] === name && other[1] !== value)) ?? [];
  return name && `${name} is given more than once, and can have only one value.`;
}
