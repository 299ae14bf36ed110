/** A page that was opened from a file knows the run's folder, so the command that tests a patch can name it. */
export function fillInRunFolder(): void {
  const folder = decodeURIComponent(location.pathname).replace(/[^/]*$/, "");
  const isOnWindows = /^\/\w:/.test(folder);
  if (location.protocol !== "file:" || isOnWindows) return;
  const quoted = /^[\w./+-]+$/.test(folder) ? folder : `'${folder.replaceAll("'", "'\\''")}'`;
  for (const remark of document.querySelectorAll(".run-dir")) {
    const code = remark.closest(".code")?.querySelector("pre code");
    if (!code?.textContent?.includes(" RUN_DIR/")) continue;
    code.textContent = code.textContent.replace(" RUN_DIR/", () => ` ${quoted}`);
    remark.remove();
  }
}
