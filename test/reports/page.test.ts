import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { XMLValidator } from "fast-xml-parser";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import which from "which";
import { headline } from "../../reports/headline.js";
import { describeWithPrograms } from "../support/real-servers.js";
import { hostileReplay, MARKUP, type Saved, savedBy } from "./support.js";

const FINDING = "#gc-pause/watchdog/lost-update.pause.limit";

describeWithPrograms(["chromium"], "the HTML report, opened from disk", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: which.sync("chromium") });
  });
  afterAll(() => browser.close());

  /** Any request, console error, exception or dialog fails the test. */
  async function open(saved: Saved, hash = "", options: BrowserContextOptions = {}): Promise<Page> {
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
  }

  async function savedSvg(page: Page): Promise<{ name: string; svg: string }> {
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("button", { name: "Save as SVG" }).last().press("Enter"),
    ]);
    const svg = readFileSync(await download.path(), "utf8");
    expect(XMLValidator.validate(svg)).toBe(true);
    return { name: download.suggestedFilename(), svg };
  }

  describe("of a suite", () => {
    const saved = savedBy(["run", "calm", "gc-pause", "--lock", "watchdog", "--lock", "redlock"]);
    const card = (page: Page) => page.locator(`[id="${FINDING.slice(1)}"]`);

    it("starts with the verdict, the matrix, the costs and the lessons, and draws no timeline yet", async () => {
      const page = await open(saved());
      expect(await page.locator("h1").innerText()).toBe(headline(saved().report));
      expect(await page.locator(".matrix td").count()).toBe(4);
      expect(await page.locator("main").innerText()).toMatch(/Cost, simulated.*Its watchdog is frozen.*locklab \d/s);
      expect(await page.locator("svg").count()).toBe(0);
    });

    it("opens a finding from its link, with all that explains it", async () => {
      const finding = card(await open(saved(), FINDING));
      await finding.getByText("Commands sent").click();
      await finding.locator(".commands").waitFor();
      const text = await finding.innerText();
      for (const part of ["A was paused", "Damage", "Cure", "Broken promise", "Rule", "Confirmation", "SET stock"])
        expect(text).toContain(part);
      expect(text).toContain("locklab replay locklab-report/watchdog.gc-pause.plan.json");
      expect(await finding.locator("svg .name").allTextContents()).toEqual(["A", "B", "server"]);
    });

    it("tells on hover what a bar is", async () => {
      const page = await open(saved(), FINDING);
      await card(page).locator("text.on-pause").hover();
      expect(await page.getByRole("tooltip").innerText()).toContain("A was paused for 2.0 s");
    });

    it("goes by keyboard from the matrix to a timeline, and zooms it", async () => {
      const page = await open(saved());
      for (const key of ["Tab", "Tab", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"])
        await page.keyboard.press(key);
      await page.locator('[id="gc-pause/redlock"] > summary:focus').waitFor();
      // Past the finding's heading and its five buttons.
      for (let stop = 0; stop < 7; stop++) await page.keyboard.press("Tab");
      const overlap = page.locator(".frame:focus [data-tip^=Overlap] .bar").first();
      const width = async () => Number(await overlap.getAttribute("width"));
      const before = await width();
      await page.keyboard.press("+");
      expect(await width()).toBeCloseTo(2 * before);
      await page.keyboard.press("0");
      expect(await width()).toBeCloseTo(before);
    });

    it("saves a timeline as an SVG that needs no style sheet", async () => {
      const { name, svg } = await savedSvg(await open(saved(), FINDING));
      expect(name).toBe("gc-pause.watchdog.lost-update.pause.limit.svg");
      expect(svg).toMatch(/^<svg xmlns="http:\/\/www.w3.org\/2000\/svg".*fill="rgb\(.*A's lease/s);
      expect(svg).not.toMatch(/var\(|class=/);
    });

    it("fits a phone, follows its dark theme, and can be switched", async () => {
      const page = await open(saved(), FINDING, { viewport: { width: 360, height: 700 }, colorScheme: "dark" });
      const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
      expect(await background()).toBe("rgb(17, 21, 27)");
      await page.getByRole("button", { name: "Light / dark" }).click();
      expect(await background()).toBe("rgb(246, 247, 249)");
    });
  });

  describe("of a trial that was kept", () => {
    const saved = savedBy(["run", "wrong-release", "--lock", "watchdog", "--keep-history"]);

    it("draws its timeline, and names its history as the terminal does", async () => {
      const kept = (await open(saved())).locator(".kept");
      expect(await kept.locator(".timeline svg [data-tip]").count()).toBeGreaterThan(3);
      for (const text of [await kept.textContent(), saved().stdout])
        expect(text).toContain("watchdog.wrong-release.kept.history.json");
    });
  });

  describe("of margins", () => {
    const saved = savedBy(["margins", "set-nx-lua"]);

    it("plots each kind of fault", async () => {
      const rows = await (await open(saved())).locator(".margin th").allTextContents();
      expect(rows.map((row) => row.split(",")[0])).toEqual(
        saved().report.results[0]?.margins?.map(({ fault }) => fault),
      );
      expect(rows).toContain("replication-lag, with a failover");
    });
  });

  describe("of a long log", () => {
    const saved = savedBy(["check", "log.jsonl"], (cwd) => {
      const holds = Array.from({ length: 20_000 }, (_, round) => [
        { time: round * 100, client: `api-${round % 2}`, event: "acquired" },
        { time: round * 100 + 150, client: `api-${round % 2}`, event: "released" },
      ]);
      const events = [...holds.flat(), { time: 9_000_000, client: "stray", event: "released" }];
      writeFileSync(join(cwd, "log.jsonl"), events.map((event) => JSON.stringify(event)).join("\n"));
    });

    it("stays small, and has the clients' lanes and the remarks, but nothing to replay", async () => {
      expect(statSync(saved().path("html")).size).toBeLessThan(300_000);
      const page = await open(saved());
      expect(await page.locator("svg .name").allTextContents()).toEqual(["api-0", "api-1"]);
      const text = await page.locator("main").innerText();
      expect(text).toMatch(/Remarks\s+stray/);
      expect(text).not.toContain("locklab replay");
    });
  });

  describe("with hostile names", () => {
    const saved = hostileReplay();

    it("shows them as text, on the page and in a saved timeline", async () => {
      const page = await open(saved());
      expect(await page.locator("h1").innerText()).toContain(MARKUP);
      expect(await page.locator(".story").innerText()).toContain(MARKUP);
      expect(await page.locator("img").count()).toBe(0);
      const { name, svg } = await savedSvg(page);
      expect(name).toMatch(/^\w[\w.-]*$/);
      expect(svg).not.toMatch(/<img|\uffff|\p{Cc}/u);
    });
  });
});
