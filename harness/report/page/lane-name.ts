import type { Group } from "./plot.js";

/** On a narrower chart a lane's name is above it, so that the time axis has the whole width. */
export const NARROW_BELOW = 640;

const GAP = 8;

/** Drops the start of the text until it fits, since the names of pods and nodes differ at their ends. */
function fit(text: SVGTextContentElement | null, room: number): number {
  if (!text) return 0;
  const characters = [...(text.textContent ?? "")];
  for (let kept = characters.length; kept > 1 && text.getComputedTextLength() > room;) {
    kept = Math.max(1, Math.min(kept - 1, Math.floor((kept * room) / text.getComputedTextLength())));
    text.textContent = `…${characters.slice(-kept).join("").replace(/^.*…/, "")}`;
  }
  return text.getComputedTextLength();
}

/** Above a lane the two share a line, and the name makes room for the remark, which holds the counts. */
export function addLaneName(
  lane: Group,
  { name, remark }: { name: string; remark: string },
  { isAbove, room }: { isAbove: boolean; room: number },
): void {
  const [first, second] = [lane.append("text").attr("class", "name"), lane.append("text").attr("class", "remark")];
  first.attr("y", isAbove ? -2 : 16).text(name);
  second.attr("y", isAbove ? -2 : 29).text(remark);
  if (isAbove) {
    const remarkWidth = fit(second.node(), room * 0.8);
    second.attr("x", fit(first.node(), room - remarkWidth - GAP) + GAP);
  } else {
    for (const text of [first, second]) fit(text.node(), room - GAP);
  }
}
