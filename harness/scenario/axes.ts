import { formatSeconds, parseSeconds } from "../model/duration.js";
import type { PreStop } from "../model/trial.js";
import type { AxisName, SettingsSpec } from "./schema/settings.js";

/** One value of an axis, or one combination of values of several axes, with its name. */
export interface Point {
  name: string;
  set: SettingsSpec;
}

export type Axis = Point[];

export function toAxis<S extends AxisName>(setting: S, values: readonly Required<SettingsSpec>[S][]): Axis {
  return values.map((value, index) => ({
    name: `${setting}-${label(setting, value, index + 1)}`,
    set: { [setting]: value },
  }));
}

function label(setting: AxisName, value: string | number | PreStop | null, position: number): string {
  if (value === null) return "none";
  // Dots separate the parts of an expanded variant's name, and a PriorityClass may have them.
  if (typeof value === "string") return value.replaceAll(".", "_");
  if (typeof value === "number") return setting === "replicas" ? String(value) : formatSeconds(value);
  if ("sleep" in value) return `sleep-${formatSeconds(value.sleep)}`;
  if ("httpGet" in value) return `httpGet-${position}`;
  const [program, argument = "", ...rest] = value.exec;
  const seconds = parseSeconds(argument);
  const isShorthand = program === "sleep" && rest.length === 0 && seconds !== undefined && String(seconds) === argument;
  return isShorthand ? formatSeconds(seconds) : `exec-${position}`;
}

export function countPoints(axes: readonly Axis[]): number {
  return axes.reduce((count, axis) => count * axis.length, 1);
}

/** Every combination, with the last axis changing fastest. With no axes, the variant itself. */
export function expand(variant: string, axes: readonly Axis[]): Point[] {
  return axes.reduce<Point[]>(
    (points, axis) =>
      points.flatMap(({ name, set }) => axis.map((it) => ({ name: `${name}.${it.name}`, set: { ...set, ...it.set } }))),
    [{ name: variant, set: {} }],
  );
}

/** The one combination that has this full name, found without making the others. */
export function findPoint(variant: string, axes: readonly Axis[], name: string): Point | undefined {
  const parts = name.slice(variant.length + 1).split(".");
  const narrowed = axes.map((axis, index) => axis.filter((point) => point.name === parts[index]));
  return expand(variant, narrowed).find((point) => point.name === name);
}
