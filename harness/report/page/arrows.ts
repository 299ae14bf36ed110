const ARROW_STEPS: Record<string, number> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

/** There can be hundreds of failures, so Tab stops at only one, and the arrow keys move between them. */
export function letArrowsMove(elements: SVGElement[]): void {
  elements.forEach((element, index) => {
    element.tabIndex = index === 0 ? 0 : -1;
    element.addEventListener("focus", () => elements.forEach((other) => (other.tabIndex = other === element ? 0 : -1)));
    const ends: Record<string, number> = { Home: 0, End: elements.length - 1 };
    element.addEventListener("keydown", (event) => {
      const step = ARROW_STEPS[event.key];
      const next = step ? index + step : ends[event.key];
      if (next === undefined) return;
      event.preventDefault();
      elements[next]?.focus();
    });
  });
}
