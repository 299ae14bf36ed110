import { styleText } from "node:util";
import type { Tone } from "./content/table.js";

const STYLES = { good: "green", bad: "red", doubtful: "yellow", heading: "bold" } as const;

export type Paint = (text: string, style: Tone | "heading" | undefined) => string;

export function painter({ color }: { color: boolean }): Paint {
  return (text, style) => (color && style ? styleText(STYLES[style], text, { validateStream: false }) : text);
}
