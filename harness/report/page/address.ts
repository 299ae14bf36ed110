/** Keeps the page's address on the section that was opened last, and the focus where Back returns to. */

/** What an entry of the history holds once it was left by a link: the link's position among all. */
interface Left {
  link: number;
}

function show(hash: string): void {
  const section = document.getElementById(hash.slice(1));
  if (!(section instanceof HTMLDetailsElement)) return;
  section.open = true;
  section.querySelector("summary")?.focus({ preventScroll: true });
  // The page is long enough to scroll the section to the top only after its timeline has been drawn.
  setTimeout(() => section.scrollIntoView());
}

export function mountAddress(): void {
  const links = [...document.querySelectorAll<HTMLAnchorElement>('a[href^="#"]')];
  links.forEach((link, index) => {
    link.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      history.replaceState({ link: index } satisfies Left, "");
      history.pushState(null, "", link.hash);
      show(link.hash);
    });
  });

  for (const section of document.querySelectorAll<HTMLDetailsElement>("details[id]")) {
    // The click comes before the section opens or closes.
    section.querySelector("summary")?.addEventListener("click", () => {
      const hash = `#${section.id}`;
      if (!section.open) history.replaceState(null, "", hash);
      else if (location.hash === hash) history.replaceState(null, "", location.href.replace(hash, ""));
    });
  }

  addEventListener("popstate", ({ state }) => {
    const link = state ? links[(state as Left).link] : undefined;
    // The browser moves the focus too, after this event.
    if (link) setTimeout(() => link.focus());
    else show(location.hash);
  });
  show(location.hash);
}
