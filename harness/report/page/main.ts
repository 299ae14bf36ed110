/** The script of `report.html`. All but the timelines can be read without it. */
import { mountFigure } from "./figure.js";

for (const trial of document.querySelectorAll("details")) {
  const figure = trial.querySelector("figure");
  if (!figure) continue;
  if (trial.open) mountFigure(figure);
  else trial.addEventListener("toggle", () => mountFigure(figure), { once: true });
}

function openTrial(hash: string): void {
  const trial = document.getElementById(hash.slice(1));
  if (!(trial instanceof HTMLDetailsElement)) return;
  trial.open = true;
  // Once its timeline has been drawn, the page is long enough to bring it to the top.
  requestAnimationFrame(() => {
    trial.querySelector("summary")?.focus({ preventScroll: true });
    trial.scrollIntoView();
  });
}

openTrial(location.hash);
addEventListener("hashchange", () => openTrial(location.hash));
// A link to the trial that the address already names changes no hash.
for (const link of document.querySelectorAll("a")) link.addEventListener("click", () => openTrial(link.hash));

const theme = document.querySelector("#theme");
if (theme instanceof HTMLButtonElement) {
  let isDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const label = (): string => (theme.textContent = isDark ? "Light" : "Dark");
  label();
  theme.hidden = false;
  theme.addEventListener("click", () => {
    isDark = !isDark;
    document.documentElement.style.colorScheme = isDark ? "dark" : "light";
    label();
  });
}
