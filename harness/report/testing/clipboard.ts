import type { Page } from "playwright-core";

/** What a user would get by pasting. */
export async function pasted(page: Page): Promise<string> {
  const field = await page
    .locator("body")
    .evaluateHandle((body) => body.appendChild(document.createElement("textarea")));
  await field.focus();
  await page.keyboard.press("ControlOrMeta+V");
  const text = await field.inputValue();
  await field.evaluate((element) => element.remove());
  return text;
}
