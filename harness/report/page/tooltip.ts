import { select, type Selection } from "d3-selection";
import { copyButton } from "./copy.js";

const GAP = 8;
/** Time for the pointer to cross from a mark to its details. */
const LINGER_MS = 400;

export interface Tooltip {
  /**
   * Shows the lines, the first as a title, while the target or they are pointed at. A click, a tap or the focus pins
   * them, until Escape, or a click or the focus elsewhere.
   */
  attach<Target extends SVGElement>(target: Selection<Target, unknown, null, undefined>, lines: string[]): void;
  hide(): void;
}

export function createTooltip(figure: HTMLElement): Tooltip {
  const box = figure.appendChild(document.createElement("div"));
  Object.assign(box, { className: "details", hidden: true });
  const text = document.createElement("div");
  text.role = "tooltip";
  const copy = copyButton(text);
  box.append(copy, text);
  let pinned: Element | undefined;
  /** After a click, the pointer can cross other targets on its way to the text. */
  let wasClicked = false;
  let leaving: number | undefined;

  function hide(): void {
    box.hidden = true;
    [pinned, wasClicked] = [undefined, false];
  }

  function show(target: Element, lines: string[], pointerX: number | undefined): void {
    clearTimeout(leaving);
    select(text)
      .selectAll("div")
      .data(lines)
      .join("div")
      .text((line) => line);
    // The details of a lane lie over the next one, which the pointer must still be able to reach.
    box.classList.toggle("passing", !pinned && !target.classList.contains("mark"));
    box.hidden = false;
    box.style.left = "0";
    const [own, frame] = [target.getBoundingClientRect(), figure.getBoundingClientRect()];
    const left = Math.min((pointerX ?? own.left) - frame.left + GAP, frame.width - box.offsetWidth - 1);
    const isAbove = own.bottom + GAP + box.offsetHeight > innerHeight && own.top - GAP - box.offsetHeight > 0;
    box.style.left = `${Math.max(0, left)}px`;
    box.style.top = `${(isAbove ? own.top - GAP - box.offsetHeight : own.bottom + GAP) - frame.top}px`;
  }

  function leave(): void {
    clearTimeout(leaving);
    if (!pinned) leaving = window.setTimeout(hide, LINGER_MS);
  }

  function hideIfElsewhere({ target }: Event): void {
    if (![box, pinned].some((element) => element?.contains(target as Node))) hide();
  }

  box.addEventListener("pointerenter", () => clearTimeout(leaving));
  box.addEventListener("pointerleave", leave);
  box.addEventListener("pointerdown", () => ([pinned, wasClicked] = [pinned ?? box, true]));
  for (const type of ["pointerdown", "focusin"]) addEventListener(type, hideIfElsewhere);
  addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (key === "Escape") hide();
    if (key === "c" && (ctrlKey || metaKey) && !box.hidden && getSelection()?.isCollapsed) copy.click();
  });

  return {
    hide,
    attach(target, lines) {
      const open = (event: Event): void =>
        show(event.currentTarget as Element, lines, event instanceof MouseEvent ? event.clientX : undefined);
      target.on("pointerenter", (event: Event) => {
        if (wasClicked || (event as PointerEvent).pointerType === "touch") return;
        pinned = undefined;
        open(event);
      });
      target.on("pointerleave", leave);
      target.on("click focus", (event: Event) => {
        [pinned, wasClicked] = [event.currentTarget as Element, event.type === "click"];
        open(event);
      });
    },
  };
}
