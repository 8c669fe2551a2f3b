import { damageWords } from "../../lab/model/cost.js";
import type { ReportedFinding } from "../../lab/model/report.js";
import { sourceWords } from "../../lab/model/source.js";
import { count } from "../../lab/model/words.js";
import { frameLines, placeWords, storySources } from "../code.js";
import { besideLead, type Group, kindWords } from "../groups.js";
import { plain, replayCommand } from "../text.js";
import { alsoWords, confirmationWords } from "../words.js";
import { type Colors, paragraph, WIDTH } from "./style.js";

export type ShownFinding = ReportedFinding & { replay?: string };

interface Telling {
  exec?: string | undefined;
  /** The frames and fixes that earlier blocks have shown. With it a block is brief, and adds its own. */
  shown?: Set<string> | undefined;
}

function badge({ blame, accepted }: ReportedFinding, colors: Colors): string {
  if (accepted !== undefined) return colors.dim(`✓ ACCEPTED ${blame.toUpperCase()}`);
  return blame === "bug" ? colors.red(colors.bold("✗ BUG")) : colors.yellow("△ LIMIT");
}

export function storyLines(finding: ReportedFinding, colors: Colors): string[] {
  const { story } = finding;
  const timeWidth = Math.max(...story.map(({ timeMs }) => String(timeMs).length)) + 2;
  const nameWidth = Math.max(...story.map(({ client = "" }) => plain(client).length));
  const sources = storySources(finding).map(plain);
  const rows = story.map(({ timeMs, client = "", text, violation }, index) => {
    const time = `${String(timeMs).padStart(timeWidth)} ms  `;
    const event = `${plain(client).padEnd(nameWidth)}  ${plain(text)}`;
    return { time, event, violation, source: sources[index] ?? "", end: time.length + event.length };
  });
  // One long line must not push every source off the screen.
  const column = Math.min(
    Math.max(...rows.map(({ source, end }) => (source ? end + 2 : 0))),
    WIDTH - Math.max(...sources.map(({ length }) => length)),
  );
  return rows.map(({ time, event, violation, source, end }) => {
    const leastGap = end + 1 + source.length === WIDTH ? 1 : 2;
    const place = source && " ".repeat(Math.max(leastGap, column - end)) + colors.dim(source);
    return colors.dim(time) + (violation ? colors.bold(event) : event) + place;
  });
}

const isNew = (text: string, shown: Set<string>): boolean => !shown.has(text) && Boolean(shown.add(text));

function codeLines(finding: ReportedFinding, shown: Set<string>, colors: Colors): string[] {
  const place = placeWords(finding);
  if (!place || !finding.source) return [];
  const frame = isNew(sourceWords(finding.source), shown) ? frameLines(finding) : [];
  return [
    paragraph(place, 2),
    ...frame.map((line) => `  ${line.startsWith(">") ? colors.bold(line) : colors.dim(line)}`),
  ];
}

/** What a brief block leaves to `--verbose`. */
function details(group: Group<ShownFinding>): string[] {
  const [{ blame, promise }] = group;
  const damage = group.find((finding) => finding.damage)?.damage;
  return [
    ...(damage ? [`Damage: ${damageWords(damage)}`] : []),
    ...(blame === "bug" ? [`Broken promise: ${promise}`] : []),
  ];
}

/** One finding with its story. `others` belong with it, and get a few lines each. */
export function findingBlock(
  where: string,
  finding: ShownFinding,
  others: readonly ShownFinding[],
  colors: Colors,
  { exec, shown }: Telling = {},
): string {
  const { occurrences = 1, fix } = finding;
  const group: Group<ShownFinding> = [finding, ...others];
  const seen = shown ?? new Set();
  const gap = shown ? [] : [""];
  const replayLines = ({ replay }: ShownFinding): string[] =>
    replay ? [`  Replay: ${replayCommand(replay, exec)}`] : [];
  const code = codeLines(finding, seen, colors);
  const remarks = [
    ...(shown ? [] : details(group)),
    ...(finding.skewMs === undefined ? [] : [`Clocks: --skew ${finding.skewMs}ms would explain it.`]),
    ...(!finding.replay && occurrences > 1
      ? [`Seen ${count(occurrences, "time")} on this key. This is the worst.`]
      : []),
    ...(finding.accepted === undefined ? [] : [`Accepted: ${finding.accepted}`]),
    isNew(fix, seen) ? `Fix: ${fix}` : `Fix: As above: "${fix.split(" ", 4).join(" ").replace(/\W$/, "")}…"`,
    ...confirmationWords(finding),
  ];
  const also = besideLead(group).flatMap((beside) => {
    const [other] = beside;
    const hasOwnLine = other.blame === "bug" && other.source && !seen.has(sourceWords(other.source));
    return [
      paragraph([alsoWords(beside), ...confirmationWords(other)].join(" "), 2),
      ...(hasOwnLine ? codeLines(other, seen, colors) : []),
      ...(other.replay === finding.replay ? [] : replayLines(other)),
    ];
  });
  return [
    `${badge(finding, colors)}  ${colors.bold(plain(where))}  ${plain(kindWords(group))}`,
    paragraph(finding.summary, 2),
    ...gap,
    ...storyLines(finding, colors),
    ...(code.length > 1 ? [""] : gap),
    ...code,
    ...(code.length > 1 ? gap : []),
    ...remarks.map((remark) => paragraph(remark, 2)),
    ...replayLines(finding),
    ...also,
  ].join("\n");
}
