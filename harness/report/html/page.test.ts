import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { judgeRun, type JudgedRun } from "../../analysis/run.js";
import { ERROR_COLUMNS, lossesOf } from "../../model/losses.js";
import { EXAMPLE } from "../../testing/example.js";
import { runSaying } from "../testing/awkward-text.js";
import { DESKTOP, lacksBrowser, PHONE, useBrowser } from "../testing/browser.js";
import { pasted } from "../testing/clipboard.js";
import { expectInView, followVerdict, outOfView } from "../testing/in-view.js";
import { run } from "../testing/results.js";
import { renderHtml } from "./page.js";

describe.skipIf(lacksBrowser)("report.html in Chromium", () => {
  const open = useBrowser();
  let example: JudgedRun;
  let html: string;
  beforeAll(async () => {
    example = await judgeRun(join(EXAMPLE, "record"));
    html = renderHtml(example);
  });

  const indexOf = (name: string) => example.result.trials.findIndex(({ id }) => id.endsWith(name));
  async function openTrial(name: string, options = {}) {
    const trial = example.result.trials[indexOf(name)];
    const page = await open(html, { hash: `#${trial.id}`, ...options });
    const section = page.locator(`[id="${trial.id}"]`);
    await section.locator(".frame svg").waitFor();
    return { page, section, trial };
  }

  test("the first screen has the verdict, and each variant's settings and counts", async () => {
    const page = await open(html);
    expect(await page.locator(".verdict").innerText()).toMatch(
      /^8 of 8 trials ended as expected[^]*6 trials were meant to fail/,
    );
    const { x, y, width, height } = await page.locator(".matrix").boundingBox();
    expect([x + width <= 1280, y + height <= 800]).toEqual([true, true]);

    const { byColumn } = lossesOf(example.result.trials[indexOf("shell-pid1/rollout")].streams);
    const cells = await page.locator(".matrix tr", { hasText: "shell-pid1" }).locator("th, td").allInnerTexts();
    const counts = ERROR_COLUMNS.map((column) => String(byColumn[column]));
    expect(cells.slice(0, 9)).toEqual(["shell-pid1", "8s", "none", "shell", "✕ FAIL", ...counts]);
    expect(await page.getByRole("columnheader", { name: /^ECONN ?REFUSED$/ }).count()).toBe(2);
  });

  test.each([PHONE, DESKTOP])("verdicts and failures are in view at $viewport.width px", async (device) => {
    await expectInView(await open(html, device));
  });

  test("the address names the trial that was opened last, by its verdict or by its heading", async () => {
    const page = await open(html);
    const { id } = example.result.trials[indexOf("close-only/poweroff")];
    await page.getByRole("link", { name: "graceful under rollout" }).click();
    await page.getByRole("heading", { name: "close-only · poweroff" }).click();
    const { hash } = new URL(page.url());
    expect(hash).toBe(`#${id}`);
    await page.getByRole("heading", { name: "close-only · poweroff" }).click();
    expect(new URL(page.url()).hash).toBe("");

    const received = await open(html, { hash });
    await expect.poll(() => outOfView(received.locator(`[id="${id}"] figcaption`), "screen")).toEqual([]);
    expect(await received.locator("[open] > summary:focus").innerText({ timeout: 2000 })).toMatch(
      /FAIL\s+close-only · poweroff/,
    );
  });

  test("after a verdict is opened by keyboard, Back and Tab lead to the next verdict", async () => {
    const page = await open(html);
    const focused = () => page.locator(":focus");
    await page.getByRole("link", { name: "shell-pid1 under rollout" }).press("Enter");
    expect(await focused().innerText()).toContain("shell-pid1 · rollout");
    await page.goBack();
    await page.locator("a:focus").waitFor();
    await page.keyboard.press("Tab");
    expect(await focused().getAttribute("aria-label")).toMatch(/^shell-pid1 under poweroff/);
    expect(await outOfView(focused(), "screen")).toEqual([]);
    await page.goForward();
    await page.locator("summary:focus", { hasText: "shell-pid1 · rollout" }).waitFor();
  });

  test("each verdict opens its trial, whose repeats together show every failure", async () => {
    const page = await open(html);
    for (const { variant, disruption, streams } of example.result.trials) {
      const section = await followVerdict(page.getByRole("link", { name: `${variant} under ${disruption}:` }));
      expect(await section.locator("h3").innerText()).toBe(`${variant} · ${disruption}`);
      await section.locator(".frame svg").waitFor();
      let marks = 0;
      for (const index of [0, 1]) {
        await section.getByRole("combobox", { name: "Repeat" }).selectOption({ index });
        marks += await section.locator(".frame .mark").count();
      }
      expect(marks).toBe(lossesOf(streams).lost);
    }
  });

  test("a timeline has its lanes, and the refusals lie in the band of the race", async () => {
    const { section } = await openTrial("close-only/poweroff");
    expect((await section.locator(".lane .name").allTextContents()).join()).toMatch(
      /^service fresh,service keep-alive,proxy keep-alive,ingress fresh,(pod …\w+,){2,}endpoints,node$/,
    );
    const band = await section.locator(".frame .band").boundingBox();
    const refusals = await section.locator('.frame .mark[aria-label*="connection refused"]').all();
    expect(refusals.length).toBeGreaterThan(10);
    for (const { x, width } of await Promise.all(refusals.map((mark) => mark.boundingBox()))) {
      expect([x + width >= band.x, x <= band.x + band.width]).toEqual([true, true]);
    }
    await section.getByLabel("Zoom").selectOption({ index: 1 });
    expect((await section.locator(".frame .band").boundingBox()).width).toBeGreaterThan(band.width);
  });

  test("a failure's details stay while the pointer goes to copy them, and for good after a click", async () => {
    const { page, section } = await openTrial("shell-pid1/rollout");
    const [mark, details] = [section.locator(".frame .mark.killed").last(), section.getByRole("tooltip")];
    await mark.hover();
    const text = await details.innerText();
    expect(text).toMatch(/^killed \(observed\)[^]*Sent at [^]*Pod app-/);
    await section.locator(".details .copy").hover();
    await page.waitForTimeout(600);
    await section.locator(".details .copy").click();
    expect(await pasted(page)).toBe(text);

    await mark.click();
    await section.locator("summary").hover();
    await page.waitForTimeout(600);
    expect(await details.innerText()).toBe(text);
    await page.keyboard.press("ArrowLeft");
    const another = await details.innerText();
    await page.keyboard.press("ControlOrMeta+c");
    expect([another === text, await pasted(page)]).toEqual([false, another]);
  });

  test("a pod's phases have their names and times by touch and by keyboard, and each colour is in the key", async () => {
    const { page, section } = await openTrial("close-only/rollout", PHONE);
    const details = () => section.getByRole("tooltip").innerText();
    const phases = /^app-.* on .*\nserving: [^]*\nclosed to new connections: [\d.]+ s to [\d.]+ s, [\d.]+ m?s\n/;
    await section.locator(".lane", { hasText: "pod …" }).first().tap();
    const first = await details();
    expect(first).toMatch(phases);
    expect(await outOfView(section.getByRole("tooltip"), "screen")).toEqual([]);

    await section.getByLabel("Zoom").focus();
    for (const key of ["Tab", "Tab", "ArrowDown"]) await page.keyboard.press(key);
    expect(await details()).toMatch(phases);
    expect(await details()).not.toBe(first);

    expect((await section.locator(".phase text").allTextContents()).join()).not.toContain("…");
    const fillsOf = async (bars: string) =>
      new Set(await section.locator(bars).evaluateAll((all) => all.map((bar) => getComputedStyle(bar).fill)));
    const key = await fillsOf(".key .phase rect");
    expect(key).toEqual(await fillsOf(".lane:has(.routed) .phase rect"));
    expect(key.size).toBe(await section.locator(".key .phase").count());
  });

  test("the keyboard reaches the failures with Tab, walks them with the arrows, and leaves with one Tab", async () => {
    const { page, section } = await openTrial("exit-at-once/rollout");
    const details = () => section.getByRole("tooltip").innerText();
    await section.getByLabel("Zoom").focus();
    await page.keyboard.press("Tab");
    const first = await details();
    await page.keyboard.press("ArrowRight");
    expect(await details()).not.toBe(first);
    await page.keyboard.press("Home");
    expect(await details()).toBe(first);
    await page.keyboard.press("Escape");
    expect(await section.getByRole("tooltip").count()).toBe(0);
    await page.keyboard.press("Tab");
    expect(await section.locator(".frame .mark:focus").count()).toBe(0);
  });

  test("causes differ in shape, and not in colour alone", async () => {
    const { section } = await openTrial("exit-at-once/rollout");
    const shapes = await section
      .locator(".key .mark")
      .evaluateAll((marks) => marks.map((mark) => mark.getAttribute("d")));
    expect(new Set(shapes).size).toBe(2);
  });

  test("a pass says what it proves, and how to repeat it", async () => {
    const { section, trial } = await openTrial("graceful/rollout");
    const text = await section.innerText();
    for (const part of ["no request failed", "Proves: 2 repeats lost nothing", "Not tested:", "Slack", trial.command]) {
      expect(text).toContain(part);
    }
    expect(await outOfView(section.locator(".shutdowns th"), "across")).toEqual([]);
  });

  test("follows the system's theme, and the button switches it for good", async () => {
    const page = await open(html, { colorScheme: "dark" });
    const paper = () =>
      page.locator("body").evaluate((body) => body.computedStyleMap().get("background-color").toString());
    expect(await paper()).toBe("rgb(20, 23, 28)");
    await page.getByRole("button", { name: "Light" }).click();
    expect(await paper()).toBe("rgb(255, 255, 255)");
    await page.reload();
    expect([await paper(), await page.locator("#theme").innerText()]).toEqual(["rgb(255, 255, 255)", "Dark"]);
  });

  test("all but the timeline can be read without scripts", async () => {
    const page = await open(html, { javaScriptEnabled: false });
    expect(await page.locator("details[open]").innerText()).toMatch(/Findings[^]*Each pod's shutdown/);
  });

  test("markup and escapes stay text, in the page and in the timeline", async () => {
    const text = `</script><!--<img src=x onerror=alert(1)>"'&amp;<b>\x1b[31m`;
    const elementsWith = async (words: string) => {
      const [timeline] = example.timelines.get(example.result.trials[0].id);
      const pods = timeline.pods.map((pod) => ({ ...pod, name: words, node: words }));
      const failures = timeline.failures.map((mark) => ({ ...mark, pod: words, error: words, id: words }));
      const result = runSaying(words);
      result.trials[0].outcome = "unexpected";
      const page = await open(
        renderHtml({ result, timelines: new Map([[result.trials[0].id, [{ ...timeline, pods, failures }]]]) }),
      );
      await page.locator(".frame .mark").first().focus();
      return { page, tags: await page.locator("*").evaluateAll((all) => all.map(({ tagName }) => tagName)) };
    };
    const [harmless, awkward] = [await elementsWith("a harmless name"), await elementsWith(text)];
    expect(awkward.tags).toEqual(harmless.tags);
    const shown = text.replace("\x1b[31m", "");
    expect(await awkward.page.locator(".about").first().innerText()).toBe(shown);
    expect(await awkward.page.getByRole("tooltip").innerText()).toContain(`Pod ${shown}`);
  });

  test("a run that ended before it had a cluster says why", async () => {
    const ending = { kind: "broke-off", message: "No engine.", exitCode: 4 } as const;
    const result = run([], { cluster: null, rounds: [], complete: false, ending });
    const page = await open(renderHtml({ result, timelines: new Map() }));
    expect(await page.locator("main").innerText()).toMatch(/Incomplete run[^]*The run broke off: No engine/);
  });
});
