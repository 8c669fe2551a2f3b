import { describe, expect, it } from "vitest";
import { headline } from "../../reports/headline.js";
import { junitReport } from "../../reports/junit.js";
import { junitCases, savedBy } from "./support.js";

describe("the verdict of a search", () => {
  const saved = savedBy(["test", "set-nx-lua", "--trials", "1", "--workers", "1"]);
  const reportWith = (coverage, change = {}) => {
    const { report } = saved();
    const [result] = report.results;
    const counts = { trials: coverage.sweep + coverage.random, coverage: { ...result.coverage, ...coverage } };
    return { ...report, results: [{ ...result, verdict: "held", findings: [], ...counts, ...change }] };
  };
  const PART = { sweep: 249, sweepSize: 250, random: 0 };

  it("says in every format that only a part of the sweep ran", () => {
    const { stdout, text, report } = saved();
    const line = headline(report);
    expect(line).toMatch(/^set-nx-lua.* found in 1 of the sweep's \d+ plans\./);
    for (const told of [stdout, text("markdown"), text("html"), text("junit")])
      expect(told.replace(/&#39;|&apos;|&#x27;/g, "'")).toContain(line);
    expect(junitCases(text("junit"))[0].name).toBe("test reaches a verdict on a part of its sweep");
    expect(report.exitCode).toBe(0);
  });

  it.each([
    ["held: nothing was found in 249 of the sweep's 250 plans.", PART, {}],
    ["found in 125 of the sweep's 250 plans and 1,000 random plans.", { ...PART, sweep: 125, random: 1000 }, {}],
    ["set-nx-lua, after 249 of the sweep's 250 plans. Why.", PART, { verdict: "inconclusive", reason: "Why." }],
  ])("tells the part as: %s", (words, coverage, change) => {
    expect(headline(reportWith(coverage, change))).toContain(words);
  });

  it("only counts the trials once the whole sweep has run", () => {
    const whole = reportWith({ ...PART, sweep: 250 });
    expect(headline(whole)).toBe("set-nx-lua held: nothing was found in 250 trials.");
    expect(junitCases(junitReport(whole))[0].name).toBe("test reaches a verdict");
  });
});
