import { once } from "node:events";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serve } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import which from "which";
import { LESSONS } from "../../workshop/lessons/index.js";
import { EXERCISES } from "../../workshop/server/grading/list.js";
import { locklab, scratchFolder } from "../support/cli.js";
import { describeWithPrograms } from "../support/real-servers.js";
import { startWorkshop, type Workshop } from "./server-process.js";

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
const shows = (page: Page, selector: string, hasText: string | RegExp) =>
  page.locator(selector, { hasText }).first().waitFor();

describeWithPrograms(["chromium"], "the workshop's page", () => {
  const [exercise, ...otherExercises] = EXERCISES;
  if (!exercise) throw new Error("There are no exercises.");
  let browser: Browser;
  let workshop: Workshop;
  let folder: string;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "page-test-"));
    await locklab(["workshop", "init", "."], { cwd: folder });
    // Each would cost a search.
    for (const { file } of otherExercises) rmSync(join(folder, file));
    workshop = await startWorkshop(folder);
    browser = await chromium.launch({ executablePath: which.sync("chromium") });
  });
  afterAll(async () => {
    await browser?.close();
    workshop?.stop();
    rmSync(folder, { recursive: true, force: true });
  });

  /** A console message, an exception or a request to anywhere else fails the test. */
  async function open(hash: string, base = workshop.url): Promise<Page> {
    const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
    // The test's own time limit is the only one.
    page.setDefaultTimeout(0);
    const troubles: string[] = [];
    page.on("request", (request) => request.url().startsWith(base) || troubles.push(request.url()));
    page.on("console", (message) => troubles.push(message.text()));
    page.on("pageerror", (error) => troubles.push(error.message));
    onTestFinished(async () => {
      await page.close();
      expect(troubles).toEqual([]);
    });
    await page.goto(base + hash);
    return page;
  }

  describe("in the course", () => {
    it("goes through every lesson by keyboard, and gives nothing away before the prediction", async () => {
      const page = await open("");
      for (const { title, predict, runs, compares } of LESSONS) {
        await shows(page, "h1", title);
        await page.locator(".player.sealed").waitFor();
        expect(await page.locator(".verdict, .timeline, .controls").count()).toBe(0);
        await button(page, predict.choices[0]?.text ?? "").press("Enter");
        await shows(page, ".clock", "step 0 of");
        await page.keyboard.press("ArrowRight");
        await shows(page, ".clock", "step 1 of");
        await button(page, "Explain it").press("Enter");
        await shows(page, ".reveal", /as you predicted/i);
        for (const { label } of compares ? [] : runs) await button(page, label).press("Enter");
        await button(page, "Fix it").press("Enter");
        await page.getByRole("link", { name: /^Next/ }).press("Enter");
      }
      await shows(page, "h1", "Mend a lock");
    });

    it("plays, pauses, steps and scrubs, with belief beside truth", async () => {
      const page = await open("?projector#/course/gc-pause");
      await button(page, "Explain").press("Enter");
      await shows(page, ".narration", "B's sale is lost");
      expect(await field(page, "Client A").innerText()).toMatch(/I hold the lock.*wrong.*Nobody holds it/s);
      expect(await field(page, "Stock").innerText()).toMatch(/99.*2 sold.*1 sale lost/s);
      expect(await button(page, "Projector").getAttribute("aria-pressed")).toBe("true");
      await page.keyboard.press("Home");
      await page.keyboard.press("k");
      await shows(page, ".clock", /step [1-9]/);
      await page.keyboard.press("k");
      await field(page, "Position in the run").fill("3");
      await page.keyboard.press("ArrowLeft");
      await shows(page, ".narration", "SET stock");
      expect(await page.locator(".source [aria-current]").innerText()).toContain("redis.set(");
      expect(await button(page, "Play").count()).toBe(1);
    });
  });

  describe("in the playground", () => {
    it("follows a slider and the faults, keeps its state in the address, and saves a plan that replays", async () => {
      const page = await open("#/playground?lock=watchdog&scenario=gc-pause");
      await shows(page, ".verdict", "lost-update");
      await field(page, "TTL").press("End");
      await shows(page, ".verdict", "Held");
      await button(page, "Remove the pause").press("Enter");
      await field(page, "Fault").selectOption("force-unlock");
      await button(page, "Add fault").press("Enter");
      await shows(page, ".verdict", "operator");
      await page.waitForURL(/force-unlock/);
      await page.reload();
      await shows(page, ".verdict", "operator");
      const [download] = await Promise.all([
        page.waitForEvent("download"),
        button(page, "Save the plan").press("Enter"),
      ]);
      const { stdout, exitCode } = await locklab(["replay", await download.path()]);
      expect([exitCode, stdout]).toEqual([1, expect.stringContaining("force-unlock")]);
    });

    it("ends on the latest change when answers are slow", async () => {
      const page = await open("#/playground");
      await shows(page, ".verdict", "lost-update");
      let release = (): void => {};
      const released = new Promise<void>((resolve) => {
        release = resolve;
      });
      await page.route("**/api/run", (route) => released.then(() => route.continue()));
      for (const ms of ["500", "3000", "4000"]) await field(page, "Lasts").fill(ms);
      release();
      await shows(page, '.results[aria-busy="false"] .verdict', "paused for 4.0 s");
    });

    it("puts two locks under one plan", async () => {
      const page = await open("#/playground");
      await field(page, "Beside").selectOption("fenced");
      await shows(page, '[aria-label="First lock"]', "oversold");
      await shows(page, '[aria-label="Second lock"]', "No sale was lost");
      await button(page, "Show in the player").last().press("Enter");
      await shows(page, ".source header", "fenced");
    });

    it("breaks a lock on request", async () => {
      const page = await open("#/playground?lock=setnx-expire&scenario=calm");
      await shows(page, ".verdict", "Held");
      await button(page, "Break it for me").press("Enter");
      await shows(page, ".verdict", /Bug.*stuck/);
    });

    it.each([
      ["plan=%7B%22seed", "not valid JSON"],
      ['plan={"seed":1}', "ttlMs"],
      ["lock=<b>nothing</b>", 'no lock called "<b>nothing</b>"'],
    ])("explains the damaged address %s, and still works", async (query, why) => {
      const page = await open(`#/playground?${query}`);
      await shows(page, ".notice", why);
      await shows(page, ".verdict", "lost-update");
    });
  });

  it("grades an exercise on each save: a counterexample, an error as text, a pass", async () => {
    const page = await open(`#/exercises/${exercise.id}`);
    const file = join(folder, exercise.file);
    await shows(page, ".verdict", "Fails");
    await shows(page, ".narration", "stuck");
    expect(await page.locator(".hints li").count()).toBe(0);
    await button(page, "Give me a hint").press("Enter");
    const hint = await page.locator(".hints li").innerText();
    expect(readFileSync(join(folder, exercise.hintFile), "utf8").replaceAll("`", "")).toContain(`1. ${hint.trim()}`);
    writeFileSync(file, 'throw new Error("<img src=x>");');
    await shows(page, ".error", "<img src=x>");
    copyFileSync(join(folder, exercise.solutionFile), file);
    await shows(page, ".verdict", "Passes");
  });

  it("works as an export under a sub-path, and says what needs the live workshop", async () => {
    const root = scratchFolder();
    expect((await locklab(["workshop", "export", "talks/locks"], { cwd: root })).exitCode).toBe(0);
    const host = serve({ fetch: new Hono().use(serveStatic({ root })).fetch, hostname: "127.0.0.1", port: 0 });
    onTestFinished(() => void host.close());
    await once(host, "listening");
    const page = await open(
      "#/course/choosing",
      `http://127.0.0.1:${(host.address() as AddressInfo).port}/talks/locks/`,
    );
    await button(page, "Explain").press("Enter");
    await button(page, "✓ held").first().press("Enter");
    await shows(page, ".source header", "watchdog");
    for (const name of ["Playground", "Exercises"]) {
      await page.getByRole("link", { name, exact: true }).press("Enter");
      await shows(page, ".notice", new RegExp(`needs the live workshop.*${name}`, "i"));
    }
  });
});
