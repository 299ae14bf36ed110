import { mountCopyButtons } from "./copy.js";
import { mountThemeButton, restoreTheme } from "./theme.js";

/** The script runs before the body is read, so that the page never shows in the wrong theme. */
export function mountPage(mountFigure: (figure: HTMLElement) => void): void {
  restoreTheme();
  addEventListener("DOMContentLoaded", () => {
    mountThemeButton();
    mountCopyButtons();
    mountWhenOpened(mountFigure);
  });
}

/** A figure in a closed section has no width to be drawn at. */
function mountWhenOpened(mount: (figure: HTMLElement) => void): void {
  for (const section of document.querySelectorAll("details")) {
    const figure = section.querySelector("figure");
    if (!figure) continue;
    if (section.open) mount(figure);
    else section.addEventListener("toggle", () => mount(figure), { once: true });
  }
}

export function drawAtEachWidth(element: HTMLElement, draw: () => void): void {
  draw();
  let drawnWidth = element.clientWidth;
  new ResizeObserver(() => {
    if (element.clientWidth === 0 || element.clientWidth === drawnWidth) return;
    drawnWidth = element.clientWidth;
    requestAnimationFrame(draw);
  }).observe(element);
}
