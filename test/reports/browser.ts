import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import which from "which";
import type { Saved } from "./support.js";

export const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };

/** One Chromium for a suite. On a page that it opens, any request, console error, exception or dialog fails the test. */
export function useChromium() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: which.sync("chromium") });
  });
  afterAll(() => browser.close());

  return async function open(
    saved: Pick<Saved, "path">,
    hash = "",
    options: BrowserContextOptions = {},
  ): Promise<Page> {
    const url = pathToFileURL(saved.path("html")).href;
    const page = await browser.newPage({ offline: true, ...options });
    const troubles: string[] = [];
    page.on("request", (request) => request.url().startsWith(url) || troubles.push(request.url()));
    page.on("console", (message) => troubles.push(message.text()));
    page.on("pageerror", (error) => troubles.push(error.message));
    page.on("dialog", (dialog) => troubles.push(dialog.message()) && dialog.dismiss());
    onTestFinished(async () => {
      await page.close();
      expect(troubles).toEqual([]);
    });
    await page.goto(url + hash);
    return page;
  };
}

export async function boxOf(page: Page, selector: string) {
  const box = await page.locator(selector).first().boundingBox();
  if (!box) throw new Error(`${selector} is not drawn.`);
  return { ...box, right: box.x + box.width, bottom: box.y + box.height, middle: box.x + box.width / 2 };
}
