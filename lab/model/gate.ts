import type { FailOn } from "./finding.js";
import type { Command, ExitCode, Result } from "./report.js";
import { hasDoubt } from "./verdict.js";

const DEFAULT_GATES: Record<Command, FailOn> = {
  run: "bug",
  test: "bug",
  replay: "limit",
  margins: "bug",
  check: "limit",
};

export function failingFindings(result: Result, command: Command, failOn: FailOn | undefined): Result["findings"] {
  // A reference lock's flaws are what the suite is there to show.
  const gate = failOn ?? (result.expected ? "none" : DEFAULT_GATES[command]);
  return result.findings.filter(
    ({ blame, accepted }) => accepted === undefined && (gate === "limit" || gate === blame),
  );
}

export function exitCodeOf(results: readonly Result[], command: Command, failOn: FailOn | undefined): ExitCode {
  const isDoubtful = (result: Result): boolean => hasDoubt(result) && result.asExpected !== true;
  const isUnexpected = (result: Result): boolean =>
    (result.asExpected === false || result.advice?.outcome === "none") && !isDoubtful(result) && failOn !== "none";
  if (results.some((result) => isUnexpected(result) || failingFindings(result, command, failOn).length > 0)) return 1;
  return results.some(isDoubtful) ? 3 : 0;
}
