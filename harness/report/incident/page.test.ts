import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { awkwardText, SEEDED } from "../testing/awkward-text.js";
import { lacksBrowser, PHONE, useBrowser } from "../testing/browser.js";
import { outOfView } from "../testing/in-view.js";
import { renderIncidentHtml } from "./page.js";
import { cleanLog, hugeLog, incidentSaying, logOnly, onlyRescued, rollout, steadyErrors } from "./testing/incidents.js";

test("a huge log gives a small page, which says what it leaves out", () => {
  const html = renderIncidentHtml(hugeLog());
  expect(html.length).toBeLessThan(1_000_000);
  for (const rest of ["200 of 5,000", "200 of 300", "50 of 100", "worst 20 of 300", "worst 60 of 250 pods"]) {
    expect(html).toContain(rest);
  }
});

test("text from a log opens no element, and brings no control character", () => {
  const tagsOf = (html) => html.match(/<(?!\/?(p|pre|code|div)\b)[^\s>]*/g).join("");
  const harmless = tagsOf(renderIncidentHtml(incidentSaying("a")));
  fc.assert(
    fc.property(awkwardText, (text) => {
      const html = renderIncidentHtml(incidentSaying(`a${text}`));
      expect(tagsOf(html)).toBe(harmless);
      expect(html).not.toMatch(/(?!\n)[\p{Cc}\p{Bidi_Control}]/u);
    }),
    SEEDED,
  );
});

describe.skipIf(lacksBrowser)("a diagnosis in Chromium", () => {
  const openHtml = useBrowser();
  const open = (diagnosed, options = {}) => openHtml(renderIncidentHtml(diagnosed), options);
  const legendOf = (page) => page.locator(".key li").allInnerTexts();

  test("the answer comes first, the app's own errors stand apart, and the next command comes last", async () => {
    const page = await open(rollout(2, { isMixed: true }), { javaScriptEnabled: false });
    expect(await page.locator("main").innerText()).toMatch(
      /^27 of 2,400 requests failed. 26 of them[^]*Route lag: 2.4 s, measured[^]*npx drainlab run \S+\s*$/,
    );
    expect(await page.locator(".others h3").allInnerTexts()).toEqual(["app-error (inferred)"]);
    expect(await page.locator(".finding pre").innerText()).toBe("lifecycle:\n  preStop:\n    sleep: { seconds: 5 }");
  });

  test("a log alone says what it cannot tell apart, and what it could not read", async () => {
    const page = await open(logOnly());
    expect(await page.locator("main").innerText()).toMatch(
      /40 of 2,452 lines could not[^]*cut-in-flight or killed: the evidence cannot[^]*kubectl get[^]*ingress.log:1311/,
    );
    const legend = await legendOf(page);
    expect(legend).toEqual(expect.arrayContaining(["cut-in-flight or killed ×6", "route lag, at least"]));
    expect(legend).not.toContain("deleted");
  });

  test("a clean log has no timeline, and steady errors have one without a shutdown", async () => {
    expect(await (await open(cleanLog())).locator("h2").allInnerTexts()).toEqual(["The log"]);
    expect(await legendOf(await open(steadyErrors()))).toEqual([
      "app-error (not from a pod's stop or start) ×135",
      "answers",
    ]);
  });

  test("a rescued request is hollow", async () => {
    const page = await open(onlyRescued());
    const fills = await page
      .locator(".frame .mark")
      .evaluateAll((marks) => marks.map((mark) => mark.computedStyleMap().get("fill").toString()));
    expect(new Set(fills)).toEqual(new Set(["rgb(255, 255, 255)"]));
  });

  test("a zoom shows one pod's stop, whose refusals lie in its band", async () => {
    const page = await open(rollout(30));
    expect(await page.locator(".lane").count()).toBe(60);
    await page.getByLabel("Zoom").selectOption({ index: 2 });
    expect(await page.locator(".lane").count()).toBe(2);
    const band = await page.locator(".frame .race").boundingBox();
    const refusals = await page.locator(".frame .routed-after-close").all();
    expect([band.width > 200, refusals.length]).toEqual([true, 8]);
    for (const { x, width } of await Promise.all(refusals.map((mark) => mark.boundingBox()))) {
      expect([x + width >= band.x, x <= band.x + band.width]).toEqual([true, true]);
    }
  });

  test("the pointer and the keyboard reach pods and failures, whose times are UTC in any zone", async () => {
    const page = await open(rollout(), { timezoneId: "Asia/Kolkata" });
    const detailsAfter = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
      return page.getByRole("tooltip").innerText();
    };
    await page.getByLabel("Zoom").focus();
    expect(await detailsAfter("Tab", "ArrowDown")).toMatch(/Deleted at 14:02:12.0 UTC[^]*Route lag: 1.8 s, measured/);
    expect(await detailsAfter("Tab", "Home")).toMatch(/^cut-in-flight \(inferred\)\n3 failed/);
    await page.keyboard.press("Tab");
    expect(await page.locator(".frame :focus").count()).toBe(0);
    await page.locator(".frame .rescued").last().hover();
    expect(await detailsAfter()).toContain("1 rescued by a retry");
    expect(await page.locator(".axis text").allTextContents()).toContain("14:02:10");
  });

  test("only the worst episode is drawn at first, and another when it is opened", async () => {
    const page = await open(hugeLog());
    expect(await page.locator(".frame").count()).toBe(1);
    await page.locator("summary").last().click();
    await page.locator(".frame").nth(1).waitFor();
    expect(await page.locator("details").last().locator(".lane").count()).toBe(22);
  });

  test("a phone shows the whole timeline without scrolling sideways", async () => {
    const page = await open(rollout(2, { isMixed: true }), { viewport: { width: 390, height: 700 } });
    const overflows = await page
      .locator("html, .frame")
      .evaluateAll((all) => all.map((it) => it.scrollWidth - it.clientWidth));
    expect(overflows).toEqual([0, 0]);
  });

  test("on a phone, a long pod name makes room for its lane's counts", async () => {
    const diagnosed = rollout(2, { isMixed: true });
    diagnosed.incident.pods.forEach((pod, index) => (pod.name = `checkout-payments-worker-7c9d8b6f5d-x${index}`));
    const page = await open(diagnosed, PHONE);
    expect(await outOfView(page.locator(".lane :is(.name, .remark)"), "across")).toEqual([]);
    const lane = page.locator(".lane", { hasText: "rescued" }).first();
    expect((await lane.locator(".name, .remark").allTextContents()).join(" ")).toMatch(
      /^…[^…]*-x\d stopped · \d+ failed, \d+ rescued$/,
    );
  });

  test("markup and escapes stay text in the timeline", async () => {
    const text = `</script><!--<img src=x onerror=alert(1)>"'&amp;<b>`;
    const page = await open(incidentSaying(`${text}\x1b[31m`));
    await page.locator(".frame .mark").first().focus();
    expect(await page.getByRole("tooltip").innerText()).toContain(text);
    expect(await page.locator("img, b").count()).toBe(0);
  });
});
