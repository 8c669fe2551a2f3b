import { outcomeOf } from "../lab/model/finding.js";
import type { Report, SavedFinding, SavedResult } from "../lab/model/report.js";
import { count, listed, shortened } from "../lab/model/words.js";
import { frameLines, placeWords, storySources, UNREACHED, unreachedByFile } from "./code.js";
import { SIGNATURE } from "./files.js";
import { besideLead, type Group, groupedFindings, isBug, kindWords } from "./groups.js";
import { headline } from "./headline.js";
import { adviceWords, marginsCaption, marginsTable } from "./margins.js";
import { cellText, legend, matrixOf } from "./matrix.js";
import { plain, replayCommand } from "./text.js";
import {
  aboutWords,
  alsoWords,
  BLAMES,
  blameWords,
  factsOf,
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

function storyTable(finding: SavedFinding): string {
  const sources = storySources(finding);
  const steps = finding.story.map(({ timeMs, client = "", text }, at) => [
    String(timeMs),
    client,
    text,
    sources[at] ?? "",
  ]);
  const rows = [["ms", "who", "what", "where"], ...steps];
  return table(sources.some(Boolean) ? rows : rows.map((row) => row.slice(0, -1)));
}

function findingBlock(result: SavedResult, group: Group<SavedFinding>): string {
  const [finding] = group;
  const { summary, replay } = finding;
  const damage = group.find((one) => one.damage)?.damage;
  const place = placeWords(finding);
  const frame = frameLines(finding);
  return [
    `### ${blameWords(finding)}: ${escaped(`${kindWords(group)} in ${whereWords(result)}`)}`,
    escaped(summary),
    storyTable(finding),
    ...(place ? [escaped(place)] : []),
    // Each line starts with its number, so none can close the fence.
    ...(frame.length > 0 ? [`\`\`\`text\n${frame.join("\n")}\n\`\`\``] : []),
    [
      ...factsOf({ ...finding, ...(damage && { damage }) }).map(
        ([heading, text]) => `- **${heading}:** ${escaped(text)}`,
      ),
      ...besideLead(group).map((beside) => `- ${escaped(alsoWords(beside))}`),
    ].join("\n"),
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
  const rows = marginsTable(result);
  return [bullets(adviceWords(result)), rows.length > 1 ? `${marginsCaption(result)}:\n\n${table(rows)}` : ""];
}

function unreachedBlocks({ coverage }: SavedResult): string[] {
  const files = unreachedByFile(coverage?.unreached ?? []).map(
    ({ file, ranges }) => `- ${escaped(file)}:${ranges.join(", ")}`,
  );
  return files.length > 0 ? [`### Never run\n\n${UNREACHED}.`, ...files] : [];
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
    .flatMap((result) => groupedFindings(result).map((group) => ({ result, group })));
  const isInFull = ({ group }: (typeof found)[number]): boolean => group[0].fails || isBug(group);
  const limits = found
    .filter((entry) => !isInFull(entry))
    .map(({ result, group }) => {
      const [{ cause, summary }] = group;
      const checks = listed(Object.keys(outcomeOf(group)));
      return `- ${escaped(`${isSuite ? `${whereWords(result)}: ` : ""}${cause} (${checks}): ${summary}`)}`;
    });
  return [
    ...(isSuite ? [matrixBlock(results), bullets(surprises)] : [bullets(results.flatMap(aboutWords))]),
    ...results.flatMap(marginsBlock),
    ...found
      .filter(isInFull)
      .sort((first, second) => Number(second.group[0].fails) - Number(first.group[0].fails))
      .map(({ result, group }) => findingBlock(result, group)),
    ...(remarks.length > 0 ? [`### Remarks\n\n${bullets(remarks)}`] : []),
    ...(limits.length > 0 ? [`### △ Limits\n\n${BLAMES}`, ...limits] : []),
    ...results.flatMap(unreachedBlocks),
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
