import { beforeAll, describe, expect, test } from "vitest";
import { DESKTOP, lacksBrowser, PHONE, useBrowser } from "../testing/browser.js";
import { expectInView, outOfView } from "../testing/in-view.js";
import { tenPodsStop, wholeMatrix } from "../testing/judged.js";
import { renderHtml } from "./page.js";

describe.skipIf(lacksBrowser)("report.html of a large run", () => {
  const open = useBrowser();
  let matrix: string;
  beforeAll(() => void (matrix = renderHtml(wholeMatrix())));

  test.each([PHONE, DESKTOP])(
    "the whole matrix has every verdict on the first screen, and its failures in view, at $viewport.width px",
    { timeout: 90_000 },
    async (device) => {
      const page = await open(matrix, device);
      const shown = page.locator(".matrix tbody :is(th, a)");
      expect([await shown.count(), await page.locator(".matrix .unexpected").count()]).toEqual([11 + 33, 1]);
      expect(await outOfView(shown, "screen")).toEqual([]);
      await expectInView(page);
    },
  );

  test("a desktop has every count of four disruptions, and no width cuts anything off", async () => {
    const page = await open(renderHtml(wholeMatrix(["rollout", "drain", "poweroff", "drain+poweroff", "delete"])));
    const row = page.locator(".matrix tr", { hasText: "close-only" }).first();
    expect((await row.locator(".count:visible").allInnerTexts()).join("")).toBe("1131".repeat(4));
    for (const width of [1280, 1100, 900, 720, 390, 320]) {
      await page.setViewportSize({ width, height: 800 });
      expect(await outOfView(page.locator(".matrix :is(th, td, .badge):visible"), "across"), `${width}`).toEqual([]);
    }
  });

  test("each of ten pods has a zoom, and their bands do not pile up", async () => {
    const page = await open(renderHtml(tenPodsStop()));
    const zoom = page.getByLabel("Zoom");
    expect(await zoom.locator("option").count()).toBe(1 + 10);
    expect([await page.locator(".frame .late").count(), await page.locator(".frame .band").count()]).toEqual([10, 1]);
    expect(await outOfView(page.locator(".frame .mark"), "across")).toEqual([]);

    await zoom.selectOption("pod app-p9");
    expect(await page.locator(".lane .name").nth(2).textContent()).toBe("pod app-p9");
    // The zoom begins 1 s before the pod's stop, so it holds the refusals of that pod and of the two before it.
    expect(await page.locator(".frame .mark").count()).toBe(3);
    expect(await page.locator("figcaption").innerText()).toMatch(/while pod app-p9 stopped, 3 requests/);
    expect(await page.locator(".lane .remark").first().textContent()).toBe("3 failed");
    expect(await page.locator(".key li").first().innerText()).toMatch(/×3$/);
  });
});
