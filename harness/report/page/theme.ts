export function mountThemeButton(): void {
  const theme = document.querySelector("#theme");
  if (!(theme instanceof HTMLButtonElement)) return;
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
