/** The script of `report.html`. Everything except the timelines can be read without it. */
import { mountFigure } from "./figure.js";
import { mountWhenOpened } from "./mounting.js";
import { mountThemeButton } from "./theme.js";

mountWhenOpened(mountFigure);

function openTrial(hash: string): void {
  const trial = document.getElementById(hash.slice(1));
  if (!(trial instanceof HTMLDetailsElement)) return;
  trial.open = true;
  // The page is long enough to scroll the trial to the top only after its timeline has been drawn.
  requestAnimationFrame(() => {
    trial.querySelector("summary")?.focus({ preventScroll: true });
    trial.scrollIntoView();
  });
}

openTrial(location.hash);
addEventListener("hashchange", () => openTrial(location.hash));
// A click fires no `hashchange` if the address already names that trial.
for (const link of document.querySelectorAll("a")) link.addEventListener("click", () => openTrial(link.hash));

mountThemeButton();
