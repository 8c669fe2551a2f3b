import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { XMLParser, XMLValidator } from "fast-xml-parser";
import { afterAll, beforeAll, expect } from "vitest";
import type { Report } from "../../lab/model/report.js";
import { locklab } from "../support/cli.js";

export const MARKUP = "</script><img src=x onerror=alert(1)>";
export const HOSTILE = `../../${MARKUP}\u001b[2J\u0000\uffff]]>|\`[a](b) @me`;

export interface Saved {
  cwd: string;
  stdout: string;
  report: Report;
  path(format: keyof Report["files"]): string;
  text(format: keyof Report["files"]): string;
}

/** Runs a command once for all the tests of a suite. */
export function savedBy(args: string[], prepare = (_cwd: string): unknown => undefined): () => Saved {
  let saved: Saved;
  let cwd: string;
  beforeAll(async () => {
    cwd = mkdtempSync(join(tmpdir(), "report-test-"));
    await prepare(cwd);
    const { stdout, stderr, exitCode } = await locklab(args, { cwd });
    expect(exitCode, stderr).not.toBe(2);
    const report: Report = JSON.parse(readFileSync(join(cwd, "locklab-report/report.json"), "utf8"));
    const path: Saved["path"] = (format) => resolve(cwd, report.files[format]);
    saved = { cwd, stdout, report, path, text: (format) => readFileSync(path(format), "utf8") };
  });
  afterAll(() => rmSync(cwd, { recursive: true, force: true }));
  return () => saved;
}

/** A replay in which the lock, the key and a client all have hostile names. */
export const hostileReplay = () =>
  savedBy(["replay", "plan.json", "--lock", "./lock.mjs"], (cwd) => {
    const lock = `export default { name: ${JSON.stringify(HOSTILE)}, connect: () => ({ withLock: (key, work) => work() }) };`;
    const clients = [HOSTILE, "B"].map((name) => ({ name, tasks: [{ holdMs: 100, key: HOSTILE }] }));
    const plan = { seed: 1, ttlMs: 1000, waitMs: 3000, clients, faults: [] };
    writeFileSync(join(cwd, "lock.mjs"), lock);
    writeFileSync(join(cwd, "plan.json"), JSON.stringify({ format: 1, lock: { name: "no-lock" }, plan }));
  });

interface TestCase {
  classname: string;
  name: string;
  failure?: { message: string; type: string };
  error?: object;
  skipped?: object;
}

export function junitCases(xml: string): TestCase[] {
  expect(XMLValidator.validate(xml)).toBe(true);
  expect(xml).not.toMatch(/[^\n\u0020-\ud7ff\ue000-\ufffd]/);
  const isArray = (name: string): boolean => name === "testsuite" || name === "testcase";
  const { testsuites } = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: "", isArray }).parse(xml);
  return testsuites.testsuite.flatMap(({ testcase }: { testcase: TestCase[] }) => testcase);
}
