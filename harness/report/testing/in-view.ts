import { pathToFileURL } from "node:url";
import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { DESKTOP, lacksBrowser, launch, PHONE } from "./browser.js";

/** `across`: it takes no scrolling sideways, and nothing clips it. `screen`: it takes no scrolling at all. */
type Within = "across" | "screen";

/** The text or label of each element that is not wholly in view. */
export function outOfView(elements: Locator, within: Within): Promise<string[]> {
  return elements.evaluateAll((all, within) => {
    const { clientWidth, clientHeight } = document.documentElement;
    function isInView(element: Element) {
      const { left, right, top, bottom, width } = element.getBoundingClientRect();
      for (let parent = element.parentElement; parent; parent = parent.parentElement) {
        const box = parent.getBoundingClientRect();
        if (getComputedStyle(parent).overflowX !== "visible" && (left < box.left - 1 || right > box.right + 1))
          return false;
      }
      const isAcross = width > 0 && left >= 0 && right <= clientWidth;
      return isAcross && (within === "across" || (top >= 0 && bottom <= clientHeight));
    }
    return all.filter((it) => !isInView(it)).map((it) => it.getAttribute("aria-label") ?? it.textContent ?? "");
  }, within);
}

/** Follows a verdict's link, and returns its trial once that is at the top or as near it as the page allows. */
export async function followVerdict(link: Locator): Promise<Locator> {
  const trial = link.page().locator(`[id="${(await link.getAttribute("href"))?.slice(1)}"]`);
  await link.click();
  await trial.evaluate(() => new Promise((resolve) => setTimeout(() => requestAnimationFrame(resolve))));
  return trial;
}

/** Checks that the answer needs no scrolling, and that no verdict or failure needs scrolling sideways. */
export async function expectInView(page: Page): Promise<void> {
  const at = `at ${page.viewportSize()?.width} px`;
  for (const part of [".verdict", ".answer .cause .found", ".answer .remedy h2", ".answer .patch .copy"]) {
    expect(await outOfView(page.locator(part).first(), "screen"), `${part} ${at}`).toEqual([]);
  }

  const lefts = await page
    .locator(".answer, .answer > :first-child")
    .evaluateAll((all) => all.map((it) => it.getBoundingClientRect().left));
  expect(lefts[1], `the answer's first column is not empty ${at}`).toBe(lefts[0]);

  const verdicts = page.locator(".matrix a");
  expect(await verdicts.count(), `verdicts ${at}`).toBe(await page.locator(".trial > summary .badge").count());
  expect(await outOfView(page.locator(".matrix :is(a, th, td):visible"), "across"), `the matrix ${at}`).toEqual([]);
  expect(await outOfView(page.locator(".matrix a .badge"), "across"), `verdicts ${at}`).toEqual([]);

  for (const link of await verdicts.filter({ hasText: "FAIL" }).all()) {
    const trial = await followVerdict(link);
    const where = `${await link.getAttribute("aria-label")} ${at}`;
    expect(await outOfView(trial.locator("summary"), "screen"), where).toEqual([]);
    expect(await outOfView(trial.locator(".frame :is(.mark, .name)"), "across"), where).toEqual([]);
    const marks = trial.locator(".frame .mark");
    const [all, hidden] = [await marks.count(), (await outOfView(marks, "screen")).length];
    expect(all > 0, `failures are drawn for ${where}`).toBe(/^[1-9]/.test(await trial.locator(".loss").innerText()));
    if (all > 0) expect(hidden, `failures below the screen for ${where}`).toBeLessThan(all);
    await trial.evaluate((details) => details.removeAttribute("open"));
  }
  const overflow = await page.locator("html").evaluate((root) => root.scrollWidth - root.clientWidth);
  expect(overflow, `scrolling sideways ${at}`).toBe(0);
}

/** Does `expectInView` on a phone and on a desktop. Like the other browser tests, it needs Chromium only in CI. */
export async function expectAnswerInView(reportFile: string): Promise<void> {
  if (lacksBrowser) return;
  const browser = await launch();
  try {
    for (const device of [PHONE, DESKTOP]) {
      const page = await browser.newPage({ ...device, offline: true });
      await page.goto(pathToFileURL(reportFile).href);
      await expectInView(page);
    }
  } finally {
    await browser.close();
  }
}
