import { select, type Selection } from "d3-selection";

const GAP = 10;

export interface Tooltip {
  /** Shows the lines, the first as a title, while the target is pointed at or has the focus. */
  attach<Target extends SVGElement>(target: Selection<Target, unknown, null, undefined>, lines: string[]): void;
  hide(): void;
}

export function createTooltip(figure: HTMLElement): Tooltip {
  const box = figure.appendChild(document.createElement("div"));
  Object.assign(box, { className: "tooltip", role: "tooltip", hidden: true });
  const hide = (): void => void (box.hidden = true);
  addEventListener("keydown", ({ key }) => key === "Escape" && hide());

  function show(target: Element, lines: string[], pointerX: number | undefined): void {
    select(box)
      .selectAll("div")
      .data(lines)
      .join("div")
      .text((line) => line);
    box.hidden = false;
    box.style.left = "0";
    const [own, frame] = [target.getBoundingClientRect(), figure.getBoundingClientRect()];
    const left = Math.min((pointerX ?? own.right) - frame.left + GAP, frame.width - box.offsetWidth);
    const fitsBelow = own.bottom + GAP + box.offsetHeight < innerHeight;
    box.style.left = `${Math.max(0, left)}px`;
    box.style.top = `${(fitsBelow ? own.bottom + GAP : own.top - GAP - box.offsetHeight) - frame.top}px`;
  }

  return {
    hide,
    attach(target, lines) {
      const open = (event: Event): void =>
        show(event.currentTarget as Element, lines, event instanceof PointerEvent ? event.clientX : undefined);
      target.on("pointerenter", open).on("pointerleave", hide);
      // Chromium puts any SVG element that listens for the focus in the Tab order.
      if (target.classed("mark") || target.attr("tabindex") !== null) target.on("focus", open).on("blur", hide);
    },
  };
}
