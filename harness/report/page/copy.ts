const CONFIRM_MS = 2000;

/** A page that is served over plain HTTP, as from some CI systems, has no `navigator.clipboard`. */
async function copyTextOf(element: HTMLElement): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(element.innerText);
    return true;
  } catch {
    getSelection()?.selectAllChildren(element);
    return document.execCommand("copy");
  }
}

/** If the browser refuses to copy, the text is left selected. */
export function copyButton(source: HTMLElement): HTMLButtonElement {
  const button = document.createElement("button");
  Object.assign(button, { type: "button", className: "copy", textContent: "Copy", ariaLive: "polite" });
  button.addEventListener("click", () => {
    void copyTextOf(source).then((isCopied) => {
      button.textContent = isCopied ? "Copied" : "Selected";
      setTimeout(() => (button.textContent = "Copy"), CONFIRM_MS);
    });
  });
  return button;
}

export function mountCopyButtons(): void {
  for (const code of document.querySelectorAll<HTMLElement>(".code > pre")) code.before(copyButton(code));
}
