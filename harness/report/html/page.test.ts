import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { judgeRun, type JudgedRun } from "../../analysis/run.js";
import { lossesOf } from "../../model/losses.js";
import { EXAMPLE } from "../../testing/example.js";
import { runSaying } from "../testing/awkward-text.js";
import { lacksBrowser, useBrowser } from "../testing/browser.js";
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
    const page = await open(html, { hash: `#trial-${indexOf(name) + 1}`, ...options });
    const section = page.locator(":target");
    await section.locator(".frame svg").waitFor();
    return { page, section, trial: example.result.trials[indexOf(name)] };
  }

  test("the first screen has the verdict, and each variant's settings and counts", async () => {
    const page = await open(html);
    expect(await page.locator(".verdict").innerText()).toContain("8 of 8 trials ended as expected");
    const { x, y, width, height } = await page.locator(".matrix").boundingBox();
    expect([x + width <= 1280, y + height <= 800]).toEqual([true, true]);

    const { lost, byColumn } = lossesOf(example.result.trials[indexOf("shell-pid1/rollout")].streams);
    const cells = await page.locator(".matrix tr", { hasText: "shell-pid1" }).locator("th, td").allInnerTexts();
    const counts = [byColumn[502], byColumn.ECONNRESET, lost - byColumn[502] - byColumn.ECONNRESET];
    expect(cells.slice(0, 8)).toEqual(["shell-pid1", "8s", "none", "shell", "✕ FAIL", ...counts.map(String)]);
  });

  test("each verdict opens its trial, whose repeats together show every failure", async () => {
    const page = await open(html);
    for (const { variant, disruption, streams } of example.result.trials) {
      await page.getByRole("link", { name: `${variant} under ${disruption}:` }).click();
      const section = page.locator(":target");
      expect(await section.locator("h3").innerText()).toBe(`${variant} · ${disruption}`);
      await section.locator(".frame svg").waitFor();
      let marks = 0;
      for (const button of await section.getByRole("button", { name: /^Repeat/ }).all()) {
        await button.click();
        marks += await section.locator(".frame .mark").count();
      }
      expect(marks).toBe(lossesOf(streams).lost);
    }
  });

  test("a timeline has its lanes, and the refusals lie in the band of the race", async () => {
    const { section } = await openTrial("close-only/poweroff");
    expect((await section.locator(".lane .name").allTextContents()).join()).toMatch(
      /^(pod …\w+,){2,}endpoints,node,service fresh,service keep-alive,proxy keep-alive,ingress fresh$/,
    );
    const band = await section.locator(".frame .race").boundingBox();
    const refusals = await section.locator('.frame .mark[aria-label*="connection refused"]').all();
    expect(refusals.length).toBeGreaterThan(10);
    for (const { x, width } of await Promise.all(refusals.map((mark) => mark.boundingBox()))) {
      expect([x + width >= band.x, x <= band.x + band.width]).toEqual([true, true]);
    }
    await section.getByRole("button", { name: /stopping$/ }).click();
    expect((await section.locator(".frame .race").boundingBox()).width).toBeGreaterThan(band.width);
  });

  test("a failure shows its details on hover", async () => {
    const { section } = await openTrial("shell-pid1/rollout");
    await section.locator(".frame .mark.killed").last().hover();
    expect(await section.getByRole("tooltip").innerText()).toMatch(/^killed \(observed\)[^]*Sent at [^]*Pod app-/);
  });

  test("the keyboard reaches the failures with Tab, walks them with the arrows, and leaves with one Tab", async () => {
    const { page, section } = await openTrial("exit-at-once/rollout");
    const details = () => section.getByRole("tooltip").innerText();
    await section.getByRole("button").last().focus();
    await page.keyboard.press("Tab");
    const first = await details();
    await page.keyboard.press("ArrowRight");
    expect(await details()).not.toBe(first);
    await page.keyboard.press("Home");
    expect(await details()).toBe(first);
    await page.keyboard.press("Escape");
    expect(await section.getByRole("tooltip").count()).toBe(0);
    await page.keyboard.press("Tab");
    expect(await section.locator(".frame :focus").count()).toBe(0);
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
  });

  test("follows the system's theme, and the button switches it", async () => {
    const page = await open(html, { colorScheme: "dark" });
    const paper = () =>
      page.locator("body").evaluate((body) => body.computedStyleMap().get("background-color").toString());
    expect(await paper()).toBe("rgb(20, 23, 28)");
    await page.getByRole("button", { name: "Light" }).click();
    expect(await paper()).toBe("rgb(255, 255, 255)");
  });

  test("a phone does not scroll sideways", async () => {
    const { page } = await openTrial("close-only/poweroff", { viewport: { width: 380, height: 700 } });
    expect(await page.locator("html").evaluate((root) => root.scrollWidth)).toBe(380);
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
