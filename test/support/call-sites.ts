import { expect } from "vitest";

/** Every finding of the report points at a line, and so does every command in its story. */
export function expectCallSites({ results }) {
  const findings = results.flatMap((result) => result.findings);
  expect(findings.length).toBeGreaterThan(0);
  const unplaced = findings.flatMap(({ source, summary, story }) => [
    ...(source ? [] : [summary]),
    ...story.filter((line) => line.text.includes("→") && !line.source).map(({ text }) => text),
  ]);
  expect(unplaced).toEqual([]);
}
