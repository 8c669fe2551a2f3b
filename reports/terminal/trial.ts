import type { SavedFinding, SavedResult } from "../../lab/model/report.js";
import { groupedFindings } from "../groups.js";
import { whereWords } from "../words.js";
import { findingBlock } from "./finding.js";
import type { Colors } from "./style.js";

/** The finding whose story tells a trial: one that fails the run if any does, and of those a bug, or else the damage. */
export function leadOf({ findings }: SavedResult): SavedFinding | undefined {
  const failing = findings.filter(({ fails }) => fails);
  const among = failing.length > 0 ? failing : findings;
  return among.find(({ blame }) => blame === "bug") ?? among.find(({ check }) => check === "lost-update") ?? among[0];
}

/** One trial's findings as one story. `shown` makes it brief. */
export function trialBlock(result: SavedResult, colors: Colors, shown?: Set<string>): string {
  const lead = leadOf(result);
  const others = result.findings.filter((finding) => finding !== lead);
  return lead ? findingBlock(whereWords(result), lead, others, colors, { exec: result.exec, shown }) : "";
}

/** With `--verbose`, each bug and each limit has a story of its own. */
export function trialBlocks(result: SavedResult, colors: Colors, verbose = false): string[] {
  if (!verbose) return [trialBlock(result, colors)];
  return groupedFindings(result).map(([lead, ...others]) =>
    findingBlock(whereWords(result), lead, others, colors, { exec: result.exec }),
  );
}
