import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium, type Browser, type BrowserContextOptions, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import which from "which";

const executablePath = ["chromium", "chromium-browser", "google-chrome"].flatMap(
  (name) => which.sync(name, { nothrow: true }) ?? [],
)[0];

/** Under `CI=true` a missing browser fails the tests instead. */
export const lacksBrowser = executablePath === undefined && process.env.CI !== "true";

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
export const DESKTOP = { viewport: { width: 1280, height: 800 } };

export function launch(): Promise<Browser> {
  if (executablePath === undefined) throw new Error("Chromium is not on PATH. On Debian: apt-get install chromium");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"] });
}

/** Returns what opens a page from a file, offline. A page that logs an error or asks for anything else fails its test. */
export function useBrowser(): (html: string, options?: BrowserContextOptions & { hash?: string }) => Promise<Page> {
  let browser: Browser;
  let folder: string;
  beforeAll(async () => {
    browser = await launch();
    folder = mkdtempSync(join(tmpdir(), "drainlab-page-"));
  }, 60_000);
  afterAll(async () => {
    await browser?.close();
    if (folder) rmSync(folder, { recursive: true });
  });

  return async (html, { hash = "", ...options } = {}) => {
    const file = join(folder, "report.html");
    writeFileSync(file, html);
    const page = await browser.newPage({ ...DESKTOP, offline: true, ...options });
    const trouble: string[] = [];
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("console", (message) => trouble.push(message.text()));
    page.on("request", (request) => request.isNavigationRequest() || trouble.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(trouble).toEqual([]);
    });
    await page.goto(pathToFileURL(file).href + hash);
    return page;
  };
}
