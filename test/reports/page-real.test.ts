import { describe, expect, it } from "vitest";
import { describeWithPrograms, REAL_ENGINE } from "../support/real-servers.js";
import { boxOf, useChromium } from "./browser.js";
import { savedBy } from "./support.js";

const CELL = ["run", "slow-work", "--lock", "set-nx-lua"];

describeWithPrograms(["chromium", ...REAL_ENGINE], "the HTML report", () => {
  const open = useChromium();

  describe("of a run on real servers", () => {
    const saved = savedBy([...CELL, "--engine", "real"]);

    it("names the server, draws the story, and points at the lock's code", async () => {
      const page = await open(saved());
      expect(await page.locator("header").innerText()).toContain(`real servers (${saved().report.results[0]?.server})`);
      expect(await page.locator(".facts").innerText()).toContain("Found on real servers.");
      expect(await page.locator(".stem").count()).toBe(await page.locator(".story li").count());
      expect((await boxOf(page, ".stem >> nth=-1")).middle).toBeCloseTo((await boxOf(page, ".broken-at")).middle, 0);
      expect(await page.locator(".code .here").innerText()).toContain("redis.set(");
      await page.getByText("Commands sent").click();
      expect(await page.locator(".commands").innerText()).toMatch(/SET stock.*set-nx-lua\.ts:\d+/s);
    });
  });

  describe("of a run with --confirm", () => {
    const saved = savedBy([...CELL, "--confirm"]);

    it("says that the trial was simulated, and which server confirmed it", async () => {
      const page = await open(saved());
      const server = saved().report.results[0]?.findings[0]?.server;
      expect(await page.locator("header").innerText()).toContain("simulated");
      expect(await page.locator(".facts").innerText()).toContain(`Confirmed on real servers (${server}).`);
      expect(await page.locator(".stem").count()).toBe(await page.locator(".story li").count());
    });
  });
});
