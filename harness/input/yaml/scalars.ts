import type { Scalar } from "yaml";

/** What a scalar with no quotes and no tag means. */
export type ScalarReader = (scalar: Scalar.Parsed) => unknown;

/** YAML 1.2, but `1.10` and `007` stay as they were typed, since they may be names or a command's arguments. */
export const asTyped: ScalarReader = ({ value, source }) =>
  value === null || ((typeof value === "number" || typeof value === "boolean") && String(value) === source)
    ? value
    : source;

/** The YAML 1.1 of kubectl, which has `yes`, `off`, `0644` and `1_000`, but leaves dates and `12:30` as text. */
export const asKubectl: ScalarReader = ({ value, source }) => {
  if (/^(y|Y|yes|Yes|YES|on|On|ON)$/.test(source)) return true;
  if (/^(n|N|no|No|NO|off|Off|OFF)$/.test(source)) return false;

  const [, sign, digits] = /^([-+]?)(\d[\w.]*)$/.exec(source) ?? [];
  const number = Number(digits?.replaceAll("_", "").replace(/^0([0-7]+)$/, "0o$1"));
  if (Number.isFinite(number)) return sign === "-" ? -number : number;

  // JSON would turn `.inf` and `.nan` into null, which in a patch deletes the key.
  return typeof value === "number" && !Number.isFinite(value) ? source : value;
};

/** Finds characters left by word processors, web pages and old encodings, which YAML would take for content. */
export function findDamage(text: string, isQuoted: boolean): { message: string; repaired: string } | undefined {
  if (/[\0\ufffd]/.test(text)) {
    return { message: "has bytes that are not text; save the file as UTF-8", repaired: text };
  }
  if (isQuoted) return undefined;
  if (/^[“”„‘’]/.test(text)) {
    const repaired = text.replace(/^[“”„‘’]|[“”‘’]$/g, "");
    return { message: `has curly quotes, which YAML does not read as quotes; use " or '`, repaired };
  }
  if (/^\u00a0|\u00a0$|:\u00a0/.test(text)) {
    return { message: "has a no-break space (U+00A0); use an ordinary space", repaired: text.trim() };
  }
  return undefined;
}
