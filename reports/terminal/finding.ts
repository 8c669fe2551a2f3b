import { damageWords } from "../../lab/model/cost.js";
import type { ReportedFinding } from "../../lab/model/report.js";
import { count } from "../../lab/model/words.js";
import { plain, replayCommand } from "../text.js";
import { confirmationWords } from "../words.js";
import { type Colors, paragraph } from "./style.js";

export type ShownFinding = ReportedFinding & { replay?: string };

export function badge({ blame, accepted }: ReportedFinding, colors: Colors): string {
  if (accepted !== undefined) return colors.dim(`✓ ACCEPTED ${blame.toUpperCase()}`);
  return blame === "bug" ? colors.red(colors.bold("✗ BUG")) : colors.yellow("△ LIMIT");
}

function storyLines({ story }: ReportedFinding, colors: Colors): string[] {
  const nameWidth = Math.max(...story.map(({ client = "" }) => plain(client).length));
  return story.map(({ timeMs, client = "", text, violation }) => {
    const line = `${plain(client).padEnd(nameWidth)}  ${plain(text)}`;
    return `${colors.dim(`${String(timeMs).padStart(7)} ms`)}  ${violation ? colors.bold(line) : line}`;
  });
}

/** One finding in full. `others` came from the same trial, and get a line each. */
export function findingBlock(
  where: string,
  finding: ShownFinding,
  others: readonly ReportedFinding[],
  colors: Colors,
  exec?: string,
): string {
  const { occurrences = 1 } = finding;
  const remarks = [
    ...others.map(
      ({ check, blame, summary, cause }) => `Also ${check} (${blame})${cause === finding.cause ? "." : `: ${summary}`}`,
    ),
    ...[finding, ...others].flatMap(({ damage }) => (damage ? [`Damage: ${damageWords(damage)}`] : [])).slice(0, 1),
    ...(finding.skewMs === undefined ? [] : [`Clocks: --skew ${finding.skewMs}ms would explain it.`]),
    ...(!finding.replay && occurrences > 1
      ? [`Seen ${count(occurrences, "time")} on this key. This is the worst.`]
      : []),
    ...(finding.blame === "bug" ? [`Broken promise: ${finding.promise}`] : []),
    ...(finding.accepted === undefined ? [] : [`Accepted: ${finding.accepted}`]),
    `Fix: ${finding.fix}`,
    ...confirmationWords(finding),
  ];
  return [
    `${badge(finding, colors)}  ${colors.bold(plain(where))}  ${finding.check}, ${finding.cause}`,
    paragraph(finding.summary, 2),
    "",
    ...storyLines(finding, colors),
    "",
    ...remarks.map((remark) => paragraph(remark, 2)),
    ...(finding.replay ? [`  Replay: ${replayCommand(finding.replay, exec)}`] : []),
  ].join("\n");
}
