import { mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { XMLValidator } from "fast-xml-parser";
import type { Page } from "playwright-core";
import { describe, expect, it } from "vitest";
import { headline } from "../../reports/headline.js";
import { locklab } from "../support/cli.js";
import { describeWithPrograms } from "../support/real-servers.js";
import { boxOf, PHONE, useChromium } from "./browser.js";
import { hostileReplay, MARKUP, savedBy } from "./support.js";

const FINDING = "#gc-pause/watchdog/lost-update.pause.limit";

describeWithPrograms(["chromium"], "the HTML report, opened from disk", () => {
  const open = useChromium();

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
      for (const part of ["A was paused", "Damage", "Fix", "Broken promise", "Rule", "Confirmation", "SET stock"])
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
      await page.reload();
      expect(await background()).toBe("rgb(246, 247, 249)");
    });

    it("gives the call site of each command, and the code to look at first", async () => {
      const finding = card(await open(saved(), FINDING));
      const { story, source, code } = saved()
        .report.results.flatMap(({ findings }) => findings)
        .find(({ check }) => check === "lost-update");
      const sites = story.flatMap(({ source }) => (source ? [`${source.file}:${source.line}`] : []));
      expect(sites[0]).toMatch(/watchdog\.ts:\d+$/);
      expect(await finding.locator(".story .site").allInnerTexts()).toEqual(sites.map((site) => basename(site)));
      expect(await finding.locator(".code figcaption").innerText()).toContain(
        `${source.file}:${source.line}, ${code.role}`,
      );
      expect(await finding.locator(".code .here").innerText()).toContain(code.lines[source.line - code.from].trim());
      expect(await finding.locator("[data-tip*=': SET stock']").first().getAttribute("data-tip")).toContain(
        `sent from ${sites[0]}`,
      );
      await finding.getByText("Commands sent").click();
      expect(await finding.locator(".commands tr", { hasText: "SET stock" }).first().innerText()).toContain(sites[0]);
    });

    it("shows a tapped tooltip whole at a phone's edge, until the next tap or scroll", async () => {
      const page = await open(saved(), FINDING, PHONE);
      const [step, tooltip] = [card(page).locator(".step").last(), page.getByRole("tooltip")];
      await step.evaluate((element) => element.scrollIntoView({ block: "end" }));
      await step.tap();
      const { x, y, right, bottom } = await boxOf(page, "[role=tooltip]");
      expect(Math.min(x, y, 360 - right, 640 - bottom)).toBeGreaterThanOrEqual(0);
      await page.touchscreen.tap(2, 2);
      await tooltip.waitFor({ state: "detached" });
      await step.tap();
      await tooltip.waitFor();
      await page.evaluate("scrollBy(0, 40)");
      await tooltip.waitFor({ state: "detached" });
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
      expect(await page.locator("svg .name").allTextContents()).toEqual(["api-0", "api-1", "not drawn"]);
      const text = await page.locator("main").innerText();
      expect(text).toMatch(/Remarks\s+stray/);
      expect(text).toMatch(/This shows \d of the 20,000 holds/);
      expect(text).not.toContain("locklab replay");
    });
  });

  describe("of a log with long names and a brief overlap on many keys", () => {
    const [first, second] = ["1", "2"].map((id) => `checkout-service-canary-${id}-eu-central-production-cluster`);
    const saved = savedBy(["check", "log.csv"], (cwd) => {
      const rows = [
        `00.000000Z,${first},acquired`,
        `20.000250Z,${second},acquired`,
        `20.001250Z,${first},released`,
        `40.000000Z,${second},released`,
      ];
      const all = [..."abcde"].flatMap((key) => rows.map((row) => `2025-02-03T04:05:${row},${key}`));
      writeFileSync(join(cwd, "log.csv"), ["time,client,event,key", ...all].join("\n"));
    });

    it("gives the date, the µs, and how much is not shown", async () => {
      const text = await (await open(saved())).locator("main").innerText();
      for (const part of [
        "0 ms is 2025-02-03 04:05:00.000 UTC",
        "20,000.25 ms",
        "04:05:20.000250 UTC",
        "2 more violations",
        "not d and e",
      ])
        expect(text).toContain(part);
    });

    it("shows the overlap on both sides of the red line, with its length", async () => {
      const page = await open(saved());
      const [overlap, line] = [await boxOf(page, ".bar.overlap"), await boxOf(page, ".broken-at")];
      expect(Math.min(line.middle - overlap.x, overlap.right - line.middle)).toBeGreaterThan(4);
      expect(await page.locator(".by-overlap").textContent()).toBe("overlap of 1 ms, drawn wider");
    });

    it("shows the names in full on a phone", async () => {
      const page = await open(saved(), "", PHONE);
      expect(await page.locator("svg .name").allTextContents()).toEqual([first, second]);
      expect((await boxOf(page, "svg .name")).right).toBeLessThan((await boxOf(page, ".frame")).right);
    });
  });

  describe("of several inputs with one name", () => {
    const saved = savedBy(["check", "old/history.edn", "new/history.edn"], (cwd) => {
      const ops = (...steps) =>
        steps.flatMap(([process, f], at) =>
          ["invoke", "ok"].map(
            (type, late) => `{:type :${type}, :f :${f}, :process ${process}, :time ${(2 * at + late) * 1e6}}`,
          ),
        );
      const histories = {
        old: ops([0, "acquire"], [1, "acquire"], [0, "release"], [1, "release"]),
        new: ops([0, "acquire"], [0, "release"], [1, "acquire"], [1, "release"]),
      };
      for (const [folder, lines] of Object.entries(histories)) {
        mkdirSync(join(cwd, folder));
        writeFileSync(join(cwd, folder, "history.edn"), lines.join("\n"));
      }
    });

    it("gives each its path, its verdict and its own findings", async () => {
      expect(await (await open(saved())).locator(".input").allInnerTexts()).toEqual([
        expect.stringMatching(/^old\/history.edn\s.*1 overlap found.*Violations.*Holds lasted/s),
        expect.stringMatching(/^new\/history.edn\s.*no violation found(?!.*Violations).*Holds lasted/s),
      ]);
    });
  });

  describe("merged from a search of a lock that calls a library", () => {
    const LIBRARY = `export async function take(redis, key, ttlMs) {
      if (ttlMs < 0) {
        throw new Error("no TTL");
      }
      return redis.set(key, "taken", "PX", ttlMs);
    }`;
    const LOCK = `import { Redis } from "ioredis";
    import { take } from "taker";
    export default { name: "careless", connect({ servers, ttlMs }) {
      const redis = new Redis(servers[0]).on("error", () => {});
      return { async withLock(key, work) {
        await take(redis, key, ttlMs);
        try { return await work(); } finally { await redis.del(key); }
      } };
    } };`;
    const saved = savedBy(["merge", "one", "two"], async (cwd) => {
      mkdirSync(join(cwd, "node_modules/taker"), { recursive: true });
      symlinkSync(resolve("node_modules/ioredis"), join(cwd, "node_modules/ioredis"), "junction");
      writeFileSync(
        join(cwd, "node_modules/taker/package.json"),
        '{ "name": "taker", "version": "1.0.0", "type": "module" }',
      );
      writeFileSync(join(cwd, "node_modules/taker/index.js"), LIBRARY);
      writeFileSync(join(cwd, "lock.mjs"), LOCK);
      for (const [index, out] of ["one", "two"].entries())
        await locklab(["test", "./lock.mjs", "--trials", "6", "--shard", `${index + 1}/2`, "--out", out], { cwd });
    });

    it("says so, with the user's line that led into the library, and the lines that no trial ran", async () => {
      const page = await open(saved());
      expect(await page.locator("header").innerText()).toContain("Merged from 2 shards.");
      expect(await page.locator(".code figcaption").first().innerText()).toMatch(
        /taker\/index.js:5, .* called from lock.mjs:6\.$/,
      );
      const bugs = await page.locator("h3", { hasText: /^Bug/ }).count();
      expect(await page.locator("h1").innerText()).toContain(`: ${bugs} bug`);
      expect(await page.locator(".unreached").innerText()).toMatch(/taker\/index.js: 3/);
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
