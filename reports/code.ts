import type { Finding } from "../lab/model/finding.js";
import { type LineRange, packageOf, type SourceLine, sourceWords } from "../lab/model/source.js";
import { count } from "../lab/model/words.js";
import { plain } from "./text.js";

export const isInLibrary = (file: string): boolean => packageOf(file) !== undefined;

function shortName(file: string): string {
  const [name = file, folder] = file.split("/").reverse();
  const owner = packageOf(file)?.name ?? (name.startsWith("index.") ? folder : undefined);
  return owner ? `${owner}/${name}` : name;
}

/** For each line of a story, "my-lock.ts:14", "redlock/index.js:90" or nothing. Files of one name keep their paths. */
export function storySources({ story, source, code }: Finding): string[] {
  const files = [source, code?.calledFrom, ...story.map((line) => line.source)].flatMap((place) => place?.file ?? []);
  const shortly = ({ file, line }: SourceLine): string => {
    const isShared = files.some((other) => other !== file && shortName(other) === shortName(file));
    return sourceWords({ file: isShared ? file : shortName(file), line });
  };
  return story.map((line) => (line.source ? shortly(line.source) : ""));
}

/** The line to look at first, by its whole path so that an editor links it. */
export function placeWords({ source, code }: Finding): string | undefined {
  if (!source) return undefined;
  const caller = code?.calledFrom ? ` It was called from ${sourceWords(code.calledFrom)}.` : "";
  return `Look at ${sourceWords(source)}${code ? `, ${code.role}` : ""}.${caller}`;
}

/** The code around that line, numbered, without the indent that all of it has. */
export function frameLines({ source, code }: Finding): string[] {
  if (!source || !code) return [];
  const lines = code.lines.map((line) => plain(line.replaceAll("\t", "    ")));
  const indent = Math.min(...lines.map((line) => line.search(/\S/)).filter((column) => column >= 0));
  const width = String(code.from + lines.length - 1).length;
  return lines.map((line, index) => {
    const number = code.from + index;
    return `${number === source.line ? ">" : " "} ${String(number).padStart(width)} │ ${line.slice(indent)}`.trimEnd();
  });
}

/** Each file with its ranges, such as "30-32". The user's own files come first. */
export function unreachedByFile(unreached: readonly LineRange[]): { file: string; ranges: string[] }[] {
  return [...new Set(unreached.map(({ file }) => file))]
    .sort((first, second) => Number(isInLibrary(first)) - Number(isInLibrary(second)))
    .map((file) => ({
      file,
      ranges: unreached
        .filter((range) => range.file === file)
        .map(({ from, to }) => (from === to ? `${from}` : `${from}-${to}`)),
    }));
}

export const UNREACHED = "No trial reached these lines, so the verdict says nothing of them";

const FEW_FILES = 2;
const FEW_RANGES = 4;

/** The first few places that no trial reached, and how many more there are. */
export function fewUnreachedWords(unreached: readonly LineRange[]): string {
  const shown = unreachedByFile(unreached)
    .slice(0, FEW_FILES)
    .map(({ file, ranges }) => ({ file, ranges: ranges.slice(0, FEW_RANGES) }));
  const more = unreached.length - shown.flatMap(({ ranges }) => ranges).length;
  const places = shown.map(({ file, ranges }) => `${file}:${ranges.join(", ")}`);
  const rest = more > 0 ? ` --verbose lists ${count(more, "more place")}.` : "";
  return `No trial reached these lines: ${places.join("; ")}.${rest}`;
}
