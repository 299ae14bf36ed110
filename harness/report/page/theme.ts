const KEY = "drainlab-theme";

/** A browser can deny a page its storage. The choice then lasts until the page is left. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

export function restoreTheme(): void {
  const chosen = withStorage((storage) => storage.getItem(KEY));
  if (chosen === "dark" || chosen === "light") document.documentElement.style.colorScheme = chosen;
}

export function mountThemeButton(): void {
  const button = document.querySelector("#theme");
  if (!(button instanceof HTMLButtonElement)) return;
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = (): boolean => (style.colorScheme ? style.colorScheme === "dark" : system.matches);
  const label = (): string => (button.textContent = isDark() ? "Light" : "Dark");
  label();
  system.addEventListener("change", label);
  button.hidden = false;
  button.addEventListener("click", () => {
    style.colorScheme = isDark() ? "light" : "dark";
    withStorage((storage) => storage.setItem(KEY, style.colorScheme));
    label();
  });
}
