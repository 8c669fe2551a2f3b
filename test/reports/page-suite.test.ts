import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { badgesOf } from "../../reports/timeline/badges.js";
import { timelineOf } from "../../reports/timeline/build.js";
import { openingRange, timeOf } from "../../reports/timeline/opening.js";
import { describeWithPrograms } from "../support/real-servers.js";
import { boxOf, PHONE, useChromium } from "./browser.js";
import { savedBy } from "./support.js";

const saved = savedBy(["run"]);

/** Every finding of the reference suite, with its timeline and the view in which that opens. */
function findings() {
  const all = saved().report.results.flatMap(({ scenario, lock, findings }) =>
    findings.map(({ check, story, time, history: path }) => {
      const history = JSON.parse(readFileSync(join(saved().cwd, path), "utf8"));
      const timeline = timelineOf(history, history.lock, [time]);
      const [start, end] = openingRange(timeline, story, time - timeline.origin);
      return { name: `${scenario}/${lock}/${check}`, story, time, history, timeline, start, end };
    }),
  );
  expect(all.length).toBeGreaterThan(100);
  return all;
}

it("every finding opens on its whole story, and on each fault that came before it", () => {
  for (const { name, story, time, history, timeline, start, end } of findings()) {
    const faults = history.events.filter((event) => event.type === "fault" && event.time <= time);
    const times = [...faults.map((fault) => fault.time - timeline.origin), ...story.map(timeOf)];
    // A timeline is drawn to the µs.
    expect(Math.min(...times), name).toBeGreaterThan(start - 0.001);
    expect(Math.max(...times), name).toBeLessThan(end + 0.001);
  }
});

it("every number stands at the event that its line tells of", () => {
  const KINDS = [
    [/^⚡/, ["pause", "fault", "strike"]],
    [/^(acquires|enters)/, ["inside"]],
    [/^reads/, ["read"]],
    [/^writes \d/, ["write"]],
    [/'s lease (expires|is lost)/, ["loss"]],
  ] as const;
  const tried = new Set();
  for (const { name, story, time, timeline, start, end } of findings()) {
    const drawn = timeline.lanes.flatMap(({ bars, moments }) => [
      ...bars.map(({ kind, start }) => ({ kind, time: start })),
      ...moments,
    ]);
    expect(timeOf(story.at(-1)), name).toBeCloseTo(time - timeline.origin, 2);
    for (const line of story) {
      const [pattern, kinds] = KINDS.find(([pattern]) => pattern.test(line.text)) ?? [];
      if (!kinds) continue;
      tried.add(pattern);
      const times = drawn.filter(({ kind }) => kinds.includes(kind)).map(({ time }) => time);
      expect(times, `${name}: ${line.text}`).toContain(timeOf(line));
    }
    for (const width of [250, 1100]) {
      const badges = badgesOf(story, (at) => (width * (at - start)) / (end - start));
      expect(badges.flatMap(({ steps }) => steps.map(({ line }) => line))).toEqual(story);
      for (const [index, { steps, left, right }] of badges.entries()) {
        expect(
          steps.every(({ x }) => left < x && x < right),
          name,
        ).toBe(true);
        expect(left, name).toBeGreaterThan(badges[index - 1]?.right ?? -Infinity);
      }
    }
  }
  expect(tried.size).toBe(KINDS.length);
});

describeWithPrograms(["chromium"], "the page of the whole suite", () => {
  const open = useChromium();

  it("draws a fault that came within the first ms, with its number above it", async () => {
    const page = await open(saved(), "#restart-empty/set-nx-lua");
    const step = (await page.locator(".story li").allInnerTexts()).findIndex((text) => text.includes("⚡"));
    const stem = await boxOf(page, `.stem >> nth=${step}`);
    const fault = await boxOf(page, "[data-tip*=restarted] .target");
    expect(stem.middle).toBeCloseTo(fault.middle, 0);
    expect(await page.locator(".story .when").nth(step).innerText()).toMatch(/^0\.\d+ ms$/);
  });

  it.each([
    ["a laptop", { viewport: { width: 1400, height: 500 } }],
    ["a phone", PHONE],
  ])("keeps the matrix's headings in view at its last cell, on %s", async (_, options) => {
    const page = await open(saved(), "", options);
    await page.locator(".matrix td a").last().scrollIntoViewIfNeeded();
    await page.evaluate("new Promise(requestAnimationFrame)");
    for (const heading of [".matrix thead th:last-child", ".matrix tbody tr:last-child th"]) {
      const { x, y } = await boxOf(page, heading);
      expect(Math.min(x, y), heading).toBeGreaterThan(-1);
    }
    expect((await boxOf(page, ".matrix tbody tr")).y).toBeLessThan((await boxOf(page, ".matrix thead")).y);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(options.viewport.width);
  });
});
