import { pathToFileURL } from "node:url";
import { launch } from "puppeteer-core";
import { expect, it, onTestFinished } from "vitest";
import which from "which";
import { describeWithPrograms } from "../support/real-servers.js";
import { savedBy } from "./support.js";

// Playwright drives only its own build of Firefox.
describeWithPrograms(["firefox-esr"], "the HTML report in Firefox", () => {
  const saved = savedBy(["run", "gc-pause", "--lock", "watchdog"]);

  it("draws a finding, tells what a bar is, zooms, and keeps its theme", async () => {
    const browser = await launch({ browser: "firefox", executablePath: which.sync("firefox-esr"), timeout: 0 });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const troubles: unknown[] = [];
    page.on("console", (message) => troubles.push(message.text()));
    page.on("pageerror", (error) => troubles.push(error));
    await page.setViewport({ width: 1200, height: 2000 });
    await page.goto(pathToFileURL(saved().path("html")).href);
    const textOf = (selector: string) => page.$eval(selector, ({ textContent }) => textContent);
    const overlapWidth = () => page.$eval(".bar.overlap", (bar) => bar.getBoundingClientRect().width);
    const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");

    expect(await textOf(".story")).toContain("A was paused");
    expect(await textOf(".code figcaption")).toMatch(/watchdog\.ts:\d+/);
    await page.hover("text.on-pause");
    await page.waitForSelector("[role=tooltip]");
    expect(await textOf("[role=tooltip]")).toContain("A was paused for 2.0 s");

    const before = await overlapWidth();
    await page.click("[aria-label='Zoom in']");
    expect(await overlapWidth()).toBeGreaterThan(1.8 * before);

    expect(await background()).toBe("rgb(246, 247, 249)");
    await page.click("header button");
    await page.reload();
    expect(await background()).toBe("rgb(17, 21, 27)");
    expect(troubles).toEqual([]);
  });
});
