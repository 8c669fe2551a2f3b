import { CHECKS, type CheckName, outcomeOf } from "../lab/model/finding.js";
import type { SavedResult } from "../lab/model/report.js";

export interface Matrix {
  locks: string[];
  /** `countsGrants` marks a row whose lesson is in how many grants were made. */
  rows: { scenario: string; cells: SavedResult[]; countsGrants: boolean }[];
}

/** A suite's results come scenario by scenario, with the locks in the same order in each. */
export function matrixOf(results: readonly SavedResult[]): Matrix {
  const rows: Matrix["rows"] = [];
  for (const result of results) {
    const row = rows.at(-1);
    if (row?.scenario === result.scenario) row.cells.push(result);
    else rows.push({ scenario: result.scenario ?? "", cells: [result], countsGrants: false });
  }
  for (const row of rows)
    row.countsGrants = row.cells.some(({ expected }) => typeof expected === "object" && "grants" in expected);
  return { locks: rows[0]?.cells.map(({ lock }) => lock) ?? [], rows };
}

export const LETTERS: Record<CheckName, string> = {
  overlap: "o",
  "lost-update": "l",
  "foreign-release": "f",
  "token-order": "t",
  stuck: "s",
  unavailable: "u",
  hang: "h",
  crash: "c",
  unfair: "q",
  unreleased: "r",
  "needless-loss": "n",
};
const SIGNS = { held: "·", inconclusive: "?", "not-applicable": "-" };

/** A letter for each check that fired: a capital for a bug. */
export function lettersOf({ findings }: SavedResult): string[] {
  const outcome = outcomeOf(findings);
  return CHECKS.filter((check) => outcome[check]).map((check) =>
    outcome[check] === "bug" ? LETTERS[check].toUpperCase() : LETTERS[check],
  );
}

export const checksIn = (results: readonly SavedResult[]): CheckName[] =>
  CHECKS.filter((check) => results.some(({ findings }) => findings.some((finding) => finding.check === check)));

export function cellText(cell: SavedResult, showsGrants: boolean): string {
  const { verdict, asExpected, grants } = cell;
  const letters = lettersOf(cell);
  const counted = verdict === "held" && showsGrants ? grants : "";
  return (verdict === "violated" ? letters.join("") : SIGNS[verdict]) + counted + (asExpected === false ? "!" : "");
}

export function legend(results: readonly SavedResult[], countsGrants: boolean): string {
  const checks = checksIn(results);
  const entries = [
    ...Object.entries(SIGNS)
      .filter(([name]) => results.some(({ verdict }) => verdict === name))
      .map(([name, sign]) => `${sign}\u00a0${name}`),
    ...(countsGrants ? ["·2\u00a0held\u00a0with\u00a02\u00a0grants"] : []),
    ...checks.map((check) => `${LETTERS[check]}\u00a0${check}`),
    ...(results.some(({ asExpected }) => asExpected === false) ? ["!\u00a0unexpected"] : []),
  ];
  const capitals = " A capital is a BUG, which a careful lock avoids. A small letter is a limit of the design.";
  return `${entries.join(", ")}.${checks.length > 0 ? capitals : ""}`;
}
