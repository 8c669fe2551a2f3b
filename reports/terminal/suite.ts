import { kindKey } from "../../lab/model/finding.js";
import { NOT_REACHED, type Report, type SavedResult } from "../../lab/model/report.js";
import { count, listed } from "../../lab/model/words.js";
import { matrixOf } from "../matrix.js";
import { errorWords, surpriseWords, whereWords } from "../words.js";
import { costBlock } from "./cost.js";
import { matrixBlock } from "./matrix.js";
import { type Colors, lines, paragraph } from "./style.js";
import { trialBlock, trialBlocks } from "./trial.js";

const isWaiting = ({ reason }: SavedResult): boolean => reason === NOT_REACHED;

function lessonBlocks({ results, scenarios = [] }: Report, colors: Colors, verbose: boolean): string[] {
  const { rows } = matrixOf(results);
  const reached = rows.filter(({ cells }) => !cells.some(isWaiting) || cells.some(({ trials }) => trials > 0));
  return reached.flatMap(({ scenario, cells }) => {
    const { title = "", lesson, showsCost } = scenarios.find(({ name }) => name === scenario) ?? {};
    const heading = colors.bold(colors.cyan(paragraph(`━━ ${scenario}: ${title}`)));
    return [
      lesson ? `${heading}\n${paragraph(lesson)}` : heading,
      ...cells.flatMap((cell) => trialBlocks(cell, colors, verbose)),
      showsCost || rows.length === 1 ? costBlock(cells, colors) : "",
    ];
  });
}

/** The kinds of finding for which a cell fails the run: those past the gate, or else all that an unexpected cell has. */
function failingKinds({ lock, findings, exitCode }: SavedResult): string[] {
  const failing = findings.filter(({ fails }) => fails);
  return (failing.length === 0 && exitCode === 1 ? findings : failing).map((finding) => `${lock} ${kindKey(finding)}`);
}

/** A story for each cell that fails the run in a way that no earlier cell of its lock did. */
function failureBlocks(results: readonly SavedResult[], colors: Colors): string[] {
  const told = new Set<string>();
  const shown = new Set<string>();
  return results.flatMap((result) => {
    const kinds = failingKinds(result).filter((kind) => !told.has(kind));
    for (const kind of kinds) told.add(kind);
    return kinds.length > 0 ? [trialBlock(result, colors, shown)] : [];
  });
}

/** What the matrix cannot say of one lock's cells. Cells that have one reason share a line. */
function cellWords(lock: string, cells: readonly SavedResult[], saysWhyNot: (cell: SavedResult) => boolean): string[] {
  const names = (some: readonly SavedResult[]): string => listed(some.map(({ scenario }) => scenario ?? ""));
  const byReason = (some: readonly SavedResult[], words: (where: string) => string): string[] =>
    [...new Set(some.map(({ reason }) => reason))].map((reason) => {
      const alike = some.filter((cell) => cell.reason === reason);
      return `${words(alike.length > 3 ? count(alike.length, "scenario") : names(alike))} ${reason}`;
    });
  const doubtful = cells.filter(({ verdict, exitCode }) => verdict === "inconclusive" || exitCode === 3);
  const unexpected = cells.filter((cell) => cell.asExpected === false && cell.verdict !== "inconclusive");
  const skipped = cells.filter((cell) => cell.verdict === "not-applicable" && !unexpected.includes(cell));
  const failing = cells.filter(({ findings }) => findings.some(({ fails }) => fails));
  return [
    ...byReason(skipped.filter(saysWhyNot), (where) => `- ${lock} cannot be run in ${where}.`),
    ...byReason(doubtful, (where) => `? ${lock} is inconclusive in ${where}.`),
    ...unexpected.map((cell) => `! ${whereWords(cell)}: ${surpriseWords(cell)} ${cell.reason ?? ""}`),
    ...(failing.length > 0 ? [`✗ ${lock} fails the run in ${names(failing)}.`] : []),
  ];
}

/** The matrix and what is wrong in it. `tellsLessons` puts each scenario's lesson and stories before that. */
export function suiteBlocks(report: Report, colors: Colors, tellsLessons: boolean, verbose = false): string[] {
  const { results } = report;
  const { rows } = matrixOf(results);
  const firsts = rows[0]?.cells ?? [];
  const ofLocks = firsts.map(({ lock, claims, notes }) => {
    const cells = results.filter((result) => result.lock === lock && !isWaiting(result));
    const isInFocus =
      verbose || firsts.length === 1 || cells.some(({ expected, exitCode }) => !expected || exitCode > 0);
    const remarks = [...(isInFocus ? notes : []), ...new Set(cells.flatMap(errorWords))];
    const neverRan = cells.every(({ trials }) => trials === 0);
    return {
      about: [...(isInFocus ? [`${lock} ${claims}.`] : []), ...remarks.map((remark) => `${lock}: ${remark}`)],
      wrong: cellWords(lock, cells, ({ expected }) => verbose || neverRan || (tellsLessons && !expected)),
    };
  });
  return [
    ...(tellsLessons ? lessonBlocks(report, colors, verbose) : failureBlocks(results, colors)),
    lines(ofLocks.flatMap(({ about }) => about)),
    matrixBlock(results, colors),
    lines(ofLocks.flatMap(({ wrong }) => wrong)),
  ];
}
