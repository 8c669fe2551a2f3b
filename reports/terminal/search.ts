import { outcomeOf } from "../../lab/model/finding.js";
import type { SavedFinding, SavedResult } from "../../lab/model/report.js";
import { fewUnreachedWords, UNREACHED, unreachedByFile } from "../code.js";
import { type Group, groupedFindings, isBug } from "../groups.js";
import { plain } from "../text.js";
import { aboutWords, briefAboutWords } from "../words.js";
import { findingBlock } from "./finding.js";
import { type Colors, lines, paragraph } from "./style.js";
import { table } from "./table.js";

/** The stories of a search's bugs, and of any limit that fails the run. With `--verbose`, of every limit too. */
export function storyBlocks(result: SavedResult, colors: Colors, verbose = false): string[] {
  const telling = { exec: result.exec, shown: verbose ? undefined : new Set<string>() };
  return groupedFindings(result)
    .filter((group) => isBug(group) || group[0].fails || (verbose && !result.margins))
    .map(([lead, ...others]) => findingBlock(result.lock, lead, others, colors, telling));
}

function standingOf(group: Group<SavedFinding>): string {
  const tried = group.filter(({ confirmed }) => confirmed !== undefined);
  const confirmed = tried.filter(({ confirmed }) => confirmed).length;
  const confirmation = confirmed === tried.length ? "confirmed" : `${confirmed > 0 ? "partly" : "not"} confirmed`;
  return [
    ...(group.every(({ accepted }) => accepted !== undefined) ? ["accepted"] : []),
    ...(tried.length > 0 ? [confirmation] : []),
  ].join(", ");
}

function limitsTable(result: SavedResult, colors: Colors, verbose: boolean): string {
  const rows = groupedFindings(result)
    .filter((group) => !isBug(group))
    .map((group) => [`  ${plain(group[0].cause)}`, Object.keys(outcomeOf(group)).join(", "), standingOf(group)]);
  if (rows.length === 0) return "";
  const heading = `${colors.yellow("△ LIMITS")}  Even a careful lock of this design has these.`;
  return `${heading}${verbose ? "" : " --verbose explains each."}\n${table(rows)}`;
}

function unreachedLines({ coverage }: SavedResult, verbose: boolean): string[] {
  const unreached = coverage?.unreached ?? [];
  if (unreached.length === 0) return [];
  if (!verbose) return [paragraph(fewUnreachedWords(unreached))];
  const files = unreachedByFile(unreached).map(({ file, ranges }) => `${file}:${ranges.join(", ")}`);
  return [`${UNREACHED}:`, lines(files, 2)];
}

export function searchBlocks(result: SavedResult, colors: Colors, verbose = false): string[] {
  return [
    ...storyBlocks(result, colors, verbose),
    limitsTable(result, colors, verbose),
    [lines(verbose ? aboutWords(result) : briefAboutWords(result)), ...unreachedLines(result, verbose)]
      .filter(Boolean)
      .join("\n"),
  ];
}
