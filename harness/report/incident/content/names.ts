import { clip } from "../../../text/columns.js";
import { plainLine } from "../../../text/plain-text.js";
import { figure } from "../../../text/quantities.js";

const KEPT_AT_END = 12;

/** Shortens a name in its middle, since the names of one workload's pods, and of one folder's files, differ at the end. */
export function shortened(name: string, most: number): string {
  const characters = [...plainLine(name)];
  if (characters.length <= most) return characters.join("");
  return clip(characters.slice(0, most).join(""), most - KEPT_AT_END) + characters.slice(-KEPT_AT_END).join("");
}

/** Such as `a, b and 3 more`. */
export function firstFew(items: readonly string[], most: number): string {
  const more = items.length > most ? ` and ${figure(items.length - most)} more` : "";
  return items.slice(0, most).join(", ") + more;
}
