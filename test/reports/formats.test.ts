import { readdirSync } from "node:fs";
import { join } from "node:path";
import { XMLParser } from "fast-xml-parser";
import MarkdownIt from "markdown-it";
import { describe, expect, it } from "vitest";
import type { Report, SavedResult } from "../../lab/model/report.js";
import { junitReport } from "../../reports/junit.js";
import { markdownReport } from "../../reports/markdown.js";
import { plain } from "../../reports/text.js";
import { HOSTILE, hostileReplay, junitCases, MARKUP, savedBy } from "./support.js";

const SUITE = ["run", "release-race", "gc-pause", "--lock", "naive-del", "--lock", "no-lock"];

describe("a suite that is gated on bugs", () => {
  const saved = savedBy([...SUITE, "--fail-on", "bug"]);
  const withFirst = (change: Partial<SavedResult>): Report => {
    const { report } = saved();
    return { ...report, results: report.results.slice(0, 1).map((result) => ({ ...result, ...change })) };
  };

  it("says in the terminal where the HTML is", () => {
    expect(saved().stdout).toContain("Report: locklab-report/report.html");
  });

  it("has a JUnit case for each cell: a bug fails, a limit passes, and what does not apply is skipped", () => {
    const outcomes = junitCases(saved().text("junit")).map(
      ({ classname, name, failure, skipped }) =>
        `${classname} ${name}: ${failure?.type ?? (skipped ? "skipped" : "passed")}`,
    );
    expect(outcomes.sort()).toEqual([
      "naive-del gc-pause: passed",
      "naive-del release-race: foreign-release",
      "no-lock gc-pause: overlap",
      "no-lock release-race: skipped",
    ]);
  });

  it("has only the elements and attributes that Jenkins's xUnit plugin knows", () => {
    const parsed = new XMLParser({ ignoreAttributes: false, ignoreDeclaration: true }).parse(saved().text("junit"));
    const names = (element: object): string[] => Object.keys(element).sort();
    const [suite] = parsed.testsuites.testsuite;
    const counts = ["@_errors", "@_failures", "@_name"];
    expect(names(parsed.testsuites)).toEqual([...counts, "@_tests", "testsuite"]);
    expect(names(suite)).toEqual([...counts, "@_skipped", "@_tests", "properties", "testcase"]);
    const ofCases = new Set(parsed.testsuites.testsuite.flatMap(({ testcase }) => testcase.flatMap(names)));
    expect(ofCases).toEqual(new Set(["@_classname", "@_name", "@_time", "failure", "skipped", "system-out"]));
  });

  it("makes a JUnit error of an inconclusive cell, and a failure of an unexpected one", () => {
    const doubtful = withFirst({ verdict: "inconclusive", reason: "Nobody got it.", findings: [], exitCode: 3 });
    expect(junitCases(junitReport(doubtful))).toMatchObject([{ error: { message: "Nobody got it." } }]);
    const unexpected = withFirst({ verdict: "held", asExpected: false, findings: [], exitCode: 1 });
    expect(junitCases(junitReport(unexpected))).toMatchObject([{ failure: { type: "unexpected" } }]);
  });

  it("tells in Markdown the matrix, and each failing finding with its replay command", () => {
    const html = new MarkdownIt().render(saved().text("markdown"));
    expect(html).toContain("<th>naive-del</th>");
    expect(html).toContain("locklab replay locklab-report/naive-del.release-race.plan.json");
  });

  it("keeps the Markdown within a GitHub comment, and says that it was cut", () => {
    const { report } = saved();
    const markdown = markdownReport({ ...report, results: Array(300).fill(report.results).flat() });
    expect(markdown.length).toBeLessThan(65_536);
    expect(markdown).toContain("Left out for length");
  });
});

describe("a suite whose bugs are all expected", () => {
  const saved = savedBy(SUITE);

  it("has no JUnit failure", () => {
    expect(junitCases(saved().text("junit")).filter(({ failure, error }) => failure ?? error)).toEqual([]);
  });
});

describe("hostile names", () => {
  const saved = hostileReplay();

  it("stay text in the terminal", () => {
    expect(saved().stdout).toContain("\\u001b[2J");
    expect(saved().stdout).not.toMatch(/(?!\n)\p{Cc}/u);
  });

  it("stay text in JUnit, where each finding is a case", () => {
    const cases = junitCases(saved().text("junit"));
    expect(cases.map(({ classname }) => classname)).toEqual(cases.map(() => plain(HOSTILE)));
    expect(cases.filter(({ failure }) => failure)).toHaveLength(saved().report.results[0]?.findings.length ?? -1);
  });

  it("stay text in Markdown", () => {
    const html = new MarkdownIt({ html: true, linkify: true }).render(saved().text("markdown"));
    expect(html).not.toMatch(/<(img|\/script|a |code>)|(?!\n)\p{Cc}/u);
    // In a block of code, which quotes the lock as it is, a name mentions nobody.
    expect(html.replace(/<pre>.*?<\/pre>/gs, "")).not.toContain("@me");
    expect(html).toContain("&lt;/script&gt;&lt;img src=x onerror=alert(1)&gt;");
    expect(html).toMatch(/<td>[^<]*\|`\[a\]\(b\) @\u2060me<\/td>/);
  });

  it("stay out of the HTML's markup", () => {
    expect(saved().text("html")).not.toContain(MARKUP);
  });

  it("name no file outside the folder", () => {
    expect(readdirSync(saved().cwd).sort()).toEqual(["lock.mjs", "locklab-report", "plan.json"]);
    for (const name of readdirSync(join(saved().cwd, "locklab-report"))) expect(name).toMatch(/^\w[\w.-]*$/);
  });
});
