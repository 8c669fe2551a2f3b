import type { Report, SavedResult } from "../../lab/model/report.js";
import { count } from "../../lab/model/words.js";
import { headline } from "../headline.js";
import { plain } from "../text.js";
import { aboutWords, savedWords, settingWords } from "../words.js";
import { inert } from "../workflow-commands.js";
import { logBlocks } from "./log.js";
import { marginsBlock } from "./margins.js";
import { searchBlocks, storyBlocks } from "./search.js";
import { type Colors, lines, paragraph } from "./style.js";
import { suiteBlocks } from "./suite.js";
import { trialBlocks } from "./trial.js";

/** How much to tell. */
export interface View {
  verbose?: boolean | undefined;
  /** The user chose a suite's scenarios, and so wants their lessons. */
  namesScenarios?: boolean | undefined;
  /** A command to try next. */
  next?: string | undefined;
}

/** The whole report. What matters most comes last, where the terminal leaves it in view. */
export function terminalReport(report: Report, colors: Colors, view: View = {}): string {
  return reportWith(savedWords(report), report, colors, view);
}

/** For a report that could not be saved: it names no file. */
export function unsavedTerminalReport(report: Report, colors: Colors, view: View): string {
  const results = report.results.map((result) => ({
    ...result,
    findings: result.findings.map(({ replay: _, ...finding }) => finding),
  }));
  return reportWith([], { ...report, results }, colors, view);
}

function reportWith(whereSaved: string[], report: Report, colors: Colors, view: View): string {
  const { verbose = false, namesScenarios = false, next } = view;
  const blocks =
    report.command === "run" && report.results.length > 0
      ? suiteBlocks(report, colors, namesScenarios || verbose, verbose)
      : report.results.flatMap((result) => lockBlocks(result, report, colors, verbose));
  const tone = { 0: colors.green, 1: colors.red, 2: colors.red, 3: colors.yellow }[report.exitCode];
  const ending = [
    ...(report.mergedShards ? [`This report was merged from ${count(report.mergedShards, "shard")}.`] : []),
    ...whereSaved.map(plain),
    tone(colors.bold(paragraph(headline(report)))),
    colors.dim(plain(settingWords(report))),
    ...(next ? [`Try next: npx ${next}`] : []),
  ];
  return inert(`${[...blocks, ending.join("\n")].filter(Boolean).join("\n\n")}\n`);
}

function lockBlocks(result: SavedResult, { command }: Report, colors: Colors, verbose: boolean): string[] {
  if (result.log) return logBlocks(result, colors);
  const about = lines(aboutWords(result));
  if (command === "replay" || command === "check") return [...trialBlocks(result, colors, verbose), about];
  if (result.margins) return [...storyBlocks(result, colors, verbose), marginsBlock(result), about];
  return searchBlocks(result, colors, verbose);
}
