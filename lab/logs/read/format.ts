import { UsageError } from "../../model/errors.js";
import type { Format, LogOptions } from "../options.js";
import { LIST_START, type Text } from "./text.js";
import { folded } from "./vocabulary.js";

export const MAX_TITLE_LINES = 50;
const DELIMITER = /[,;\t|]/;
const JSON_ROW = /"[\w@.-]+"\s*:\s*["\d[]/;
const LOGFMT_ROW = /(^|\s)[\w.]+=\S* [\w.]+=/;

const BY_START: [RegExp, Format][] = [
  [/^\s*\{\s*"format"\s*:\s*\d+\s*,\s*"engine"/, "history"],
  [/^(\s*;.*\n)*[\s[(]*(#[\w.]+\s*)?\{\s*:/, "edn"],
];

const BY_NAME: [RegExp, Format][] = [
  [/\.(jsonl?|ndjson)(\.gz)?$/i, "jsonl"],
  [/\.(csv|tsv)(\.gz)?$/i, "csv"],
  [/\.edn(\.gz)?$/i, "edn"],
];

function isHeader(line: string, { timeField, clientField, eventField }: LogOptions): boolean {
  const cells = line.split(DELIMITER, 1000).map((cell) => folded(cell.replaceAll('"', "")));
  const names = [timeField ?? "time", clientField ?? "client", eventField ?? "event"];
  return names.filter((name) => cells.includes(folded(name))).length > 1;
}

/** The content decides. The name counts only where that says nothing, so that the error fits the file. */
export function formatOf({ path, head }: Text, options: LogOptions): Format {
  if (head.includes("\0") && !JSON_ROW.test(head))
    throw new UsageError(`${path} is not text. Unpack it unless it is gzip, or save it as UTF-8.`);
  const known = BY_START.find(([pattern]) => pattern.test(head))?.[1];
  if (known) return known;
  if (/\.history\.json$/i.test(path) && head.includes('"engine"')) return "history";
  const lines = head.split("\n", MAX_TITLE_LINES);
  if (/^[\s[]*\{/.test(head)) return "jsonl";
  if (lines.some((line) => isHeader(line, options))) return "csv";
  if (JSON_ROW.test(head) || LOGFMT_ROW.test(head) || LIST_START.test(head.trim())) return "jsonl";
  const [first = 0, second] = lines.map((line) => line.split(DELIMITER).length);
  return BY_NAME.find(([pattern]) => pattern.test(path))?.[1] ?? (first > 2 && first === second ? "csv" : "jsonl");
}
