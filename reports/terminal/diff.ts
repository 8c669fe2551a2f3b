import type { Diff, DiffFinding, DiffPair, LoneFinding } from "../../lab/model/diff.js";
import { count, listed } from "../../lab/model/words.js";
import { plain } from "../text.js";
import { inert } from "../workflow-commands.js";
import { type Colors, lines, paragraph } from "./style.js";
import { table } from "./table.js";

const blameOf = ({ blame, accepted }: DiffFinding): string => (accepted === undefined ? blame : `accepted ${blame}`);
const kindOf = (finding: DiffFinding): string => `${blameOf(finding)}: ${listed(finding.checks)} (${finding.cause})`;

const isBug = ({ blame }: DiffFinding): boolean => blame === "bug";
const bugsFirst = <Item extends DiffFinding>(items: Item[]): Item[] =>
  items.toSorted((first, second) => Number(isBug(second)) - Number(isBug(first)));

/** "2 bugs and 1 limit". */
function tally(findings: readonly DiffFinding[]): string {
  const bugs = findings.filter(isBug).length;
  const limits = findings.length - bugs;
  return listed([...(bugs > 0 ? [count(bugs, "bug")] : []), ...(limits > 0 ? [count(limits, "limit")] : [])]);
}

function headline({ shared, changed, came, went, unproven }: Diff): string {
  const parts: [string, DiffFinding[]][] = [
    ["Came", came],
    ["Changed, and still there", changed.map((pair) => pair.old)],
    ["Went", went],
    ["Not known to have gone", unproven],
    ["In both", shared.map((pair) => pair.new)],
  ];
  const told = parts.flatMap(([label, findings]) => (findings.length > 0 ? [`${label}: ${tally(findings)}.`] : []));
  return told.join(" ") || "Neither report has a finding.";
}

/** What `locklab diff` prints. What matters most comes last. */
export function terminalDiff(diff: Diff, colors: Colors): string {
  const { versions, shared, changed, came, went, unproven, warnings } = diff;
  const pairs = [...shared, ...changed];
  const namesLocks = [
    [...pairs.map((pair) => pair.old), ...went, ...unproven],
    [...pairs.map((pair) => pair.new), ...came],
  ].some((findings) => new Set(findings.map(({ lock }) => lock)).size > 1);
  const placed = ({ lock, scenario }: DiffFinding, text: string): string =>
    scenario === null ? `${text}${namesLocks ? `, in ${lock}` : ""}` : `${lock} in ${scenario}, ${text}`;
  const line = (finding: DiffFinding): string => paragraph(placed(finding, kindOf(finding)), 2);
  const told = (finding: DiffFinding): string => `${line(finding)}\n${paragraph(finding.summary, 4)}`;
  const pairLine = (pair: DiffPair): string => {
    const [before, after] = [kindOf(pair.old), kindOf(pair.new)];
    return before === after ? line(pair.new) : `${line(pair.new)}\n${paragraph(`was ${before}`, 4)}`;
  };
  const section = (heading: string, entries: string[]): string =>
    entries.length > 0 ? [colors.bold(heading), ...entries].join("\n") : "";

  /** One section for each set of doubts, so that each is said once. */
  const doubted = (heading: string, findings: LoneFinding[], entry: typeof line, lead: string): string[] => {
    const doubtsOf = ({ doubts }: LoneFinding): string => doubts.join(" ");
    return [...new Set(findings.map(doubtsOf))].map((doubts) =>
      section(heading, [
        ...bugsFirst(findings.filter((finding) => doubtsOf(finding) === doubts)).map(entry),
        ...(doubts ? [colors.yellow(paragraph(`${lead}${doubts}`, 2))] : []),
      ]),
    );
  };

  const sharedLimits = shared.filter((pair) => !isBug(pair.new) && kindOf(pair.old) === kindOf(pair.new));
  const versionRows = versions.map((version) =>
    [`  ${version.name}`, version.old ?? "none", "→", version.new ?? "none"].map(plain),
  );
  const tone = diff.exitCode === 1 ? colors.red : unproven.length + warnings.length > 0 ? colors.yellow : String;
  const blocks = [
    `Old: ${plain(diff.old)}\nNew: ${plain(diff.new)}`,
    section("Versions that differ", versions.length > 0 ? [table(versionRows)] : []),
    section("= In both", [
      ...shared.filter((pair) => !sharedLimits.includes(pair)).map(pairLine),
      ...sharedLimits.map(pairLine),
    ]),
    section("✓ Went", bugsFirst(went).map(line)),
    ...doubted("? Not known to have gone", unproven, line, ""),
    section("~ Changed, and still there", changed.map(pairLine)),
    ...doubted("✗ Came", came, told, "It may not be new. "),
    [
      ...(warnings.length > 0 ? [lines(warnings)] : []),
      tone(colors.bold(paragraph(`${headline(diff)}${diff.exitCode === 1 ? " A finding that fails is new." : ""}`))),
    ].join("\n"),
  ];
  return inert(`${blocks.filter(Boolean).join("\n\n")}\n`);
}
