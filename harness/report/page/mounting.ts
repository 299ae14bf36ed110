/** A figure in a closed section has no width to be drawn at. */
export function mountWhenOpened(mount: (figure: HTMLElement) => void): void {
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
