import type { Report, SavedFinding, SavedResult } from "../lab/model/report.js";
import { count, shortened } from "../lab/model/words.js";
import { SIGNATURE } from "./files.js";
import { headline } from "./headline.js";
import { cellText, legend, matrixOf } from "./matrix.js";
import { plain, replayCommand } from "./text.js";
import {
  aboutWords,
  BLAMES,
  blameWords,
  factsOf,
  marginsCaption,
  marginWords,
  settingWords,
  surpriseWords,
  versionWords,
  whereWords,
} from "./words.js";

/** GitHub takes 65,536 characters in a comment. The rest is left for what a workflow adds. */
const MAX_BYTES = 60_000;
const ENTITIES: Record<string, string> = { "<": "&lt;", ">": "&gt;", "&": "&amp;" };

/** A user's text as text: no markup, and with a word joiner where GitHub would make a link or a mention. */
const escaped = (text: string): string =>
  plain(shortened(text, 1000))
    .trim()
    .replace(/[\\`*_[\]|~$]|^[#+=-]|(?<=^\d+)[.)](?= )/g, "\\$&")
    .replace(/[<>&]/g, (character) => ENTITIES[character] ?? "")
    .replace(/[@#](?=\w)|:(?=\/\/|\w+:)|www(?=\.)/gi, "$&\u2060");

export const table = ([head = [], ...rows]: string[][]): string =>
  [head.map(escaped), head.map(() => "---"), ...rows.map((row) => row.map(escaped))]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");

const bullets = (texts: readonly string[]): string => texts.map((text) => `- ${escaped(text)}`).join("\n");

function findingBlock(result: SavedResult, finding: SavedFinding): string {
  const { check, cause, summary, story, replay } = finding;
  const steps = story.map(({ timeMs, client = "", text }) => [String(timeMs), client, text]);
  return [
    `### ${blameWords(finding)}: ${escaped(`${check}, ${cause} (${whereWords(result)})`)}`,
    escaped(summary),
    table([["ms", "who", "what"], ...steps]),
    factsOf(finding)
      .map(([heading, text]) => `- **${heading}:** ${escaped(text)}`)
      .join("\n"),
    // One line that starts with a word cannot close the fence.
    ...(replay ? [`\`\`\`sh\n${replayCommand(replay, result.exec)}\n\`\`\``] : []),
  ].join("\n\n");
}

function matrixBlock(results: readonly SavedResult[]): string {
  const { locks, rows } = matrixOf(results);
  const body = rows.map(({ scenario, cells, countsGrants }) => [
    scenario,
    ...cells.map((cell) => cellText(cell, countsGrants)),
  ]);
  const key = legend(
    results,
    rows.some(({ countsGrants }) => countsGrants),
  );
  return `${table([["scenario", ...locks], ...body])}\n\n${escaped(key)}`;
}

function marginsBlock(result: SavedResult): string[] {
  const rows = (result.margins ?? []).map((margin) => [
    margin.fault,
    marginWords(margin.overlapMs, margin),
    marginWords(margin.lostUpdateMs, margin),
  ]);
  return rows.length > 0
    ? [`${marginsCaption(result)}:\n\n${table([["fault", "two inside", "update lost"], ...rows])}`]
    : [];
}

/** In order of importance, since the end may be cut. What the suite expected is told by the matrix alone. */
function blocksOf({ command, results }: Report): string[] {
  const isSuite = command === "run" && results.length > 0;
  const surprises = results.flatMap((result) => {
    if (result.exitCode === 3) return [`${whereWords(result)} is inconclusive. ${result.reason}`];
    return result.asExpected === false ? [`${whereWords(result)}: ${surpriseWords(result)}`] : [];
  });
  const remarks = results.flatMap((result) => result.remarks ?? []);
  const found = results
    .filter(({ asExpected, exitCode }) => !isSuite || asExpected !== true || exitCode === 1)
    .flatMap((result) => result.findings.map((finding) => ({ result, finding })));
  const isInFull = ({ finding }: (typeof found)[number]): boolean => finding.fails || finding.blame === "bug";
  const limits = found
    .filter((entry) => !isInFull(entry))
    .map(
      ({ result, finding }) =>
        `- ${escaped(`${isSuite ? `${whereWords(result)}: ` : ""}${finding.check}, ${finding.cause}: ${finding.summary}`)}`,
    );
  return [
    ...(isSuite ? [matrixBlock(results), bullets(surprises)] : [bullets(results.flatMap(aboutWords))]),
    ...results.flatMap(marginsBlock),
    ...found
      .filter(isInFull)
      .sort((first, second) => Number(second.finding.fails) - Number(first.finding.fails))
      .map(({ result, finding }) => findingBlock(result, finding)),
    ...(remarks.length > 0 ? [`### Remarks\n\n${bullets(remarks)}`] : []),
    ...(limits.length > 0 ? [`### △ Limits\n\n${BLAMES}`, ...limits] : []),
  ].filter(Boolean);
}

/** For a pull request or a job summary. */
export function markdownReport(report: Report): string {
  const top = `${SIGNATURE}\n## ${["✅", "❌", "❌", "❔"][report.exitCode]} ${escaped(headline(report))}`;
  const foot = escaped(`${settingWords(report)} ${versionWords(report)}. The timelines are in ${report.files.html}.`);
  const blocks = blocksOf(report);
  let bytesLeft = MAX_BYTES - Buffer.byteLength(top + foot) - 100;
  const kept = blocks.filter((block) => {
    const size = Buffer.byteLength(block) + 2;
    if (size > bytesLeft) return false;
    bytesLeft -= size;
    return true;
  });
  const cut =
    kept.length < blocks.length ? [`**Left out for length: ${count(blocks.length - kept.length, "more part")}.**`] : [];
  return `${[top, ...kept, ...cut, foot].join("\n\n").replace(/^(- .*\n)\n(?=- )/gm, "$1")}\n`;
}
