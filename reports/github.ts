import { existsSync, realpathSync } from "node:fs";
import { relative, sep } from "node:path";
import type { Report, SavedFinding, SavedResult } from "../lab/model/report.js";
import { capitalised } from "../lab/model/words.js";
import { isInLibrary, placeWords } from "./code.js";
import { groupedFindings, kindWords } from "./groups.js";
import { plain, replayCommand } from "./text.js";
import { surpriseWords, whereWords } from "./words.js";
import { inert } from "./workflow-commands.js";

const asMessage = (text: string): string => text.replace(/[%\n]/g, encodeURIComponent);
const asProperty = (text: string): string => inert(plain(text)).replace(/[%:,]/g, encodeURIComponent);

/** GitHub can mark only a file of the repository, so a library's line gives way to the user's call. */
function placeOf({ source, code }: SavedFinding): { file?: string; line?: number } {
  const place = source && isInLibrary(source.file) ? (code?.calledFrom ?? source) : source;
  if (!place) return {};
  const workspace = process.env.GITHUB_WORKSPACE || ".";
  // The working directory, from which the file's path counts, has no link in it.
  const root = existsSync(workspace) ? realpathSync(workspace) : workspace;
  return { file: relative(root, place.file).replaceAll(sep, "/"), line: place.line };
}

function annotation(properties: Record<string, string | number>, sentences: (string | undefined)[]): string {
  const named = Object.entries(properties).map(([name, value]) => `${name}=${asProperty(String(value))}`);
  const message = sentences.flatMap((sentence) => (sentence ? plain(sentence) : [])).join("\n");
  return `::error ${named.join(",")}::${asMessage(inert(message))}\n`;
}

function annotationsOf(result: SavedResult): string[] {
  const where = whereWords(result);
  const failing = groupedFindings(result).filter(([{ fails }]) => fails);
  if (failing.length === 0 && result.exitCode === 1) {
    const [found] = result.findings;
    const properties = { ...(found && placeOf(found)), title: `${where} is not as expected` };
    return [annotation(properties, [`The lab ${surpriseWords(result)}`, found?.summary])];
  }
  return failing.map((group) => {
    const [lead] = group;
    return annotation({ ...placeOf(lead), title: `${capitalised(lead.blame)} in ${where}: ${kindWords(group)}` }, [
      lead.summary,
      placeWords(lead),
      `Fix: ${lead.fix}`,
      lead.replay && `Replay: ${replayCommand(lead.replay, result.exec)}`,
    ]);
  });
}

/** A workflow command for each bug, limit or cell that fails the run. */
export const annotations = ({ results }: Report): string => results.flatMap(annotationsOf).join("");
