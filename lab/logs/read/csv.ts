import { Readable } from "node:stream";
import Papa from "papaparse";
import { badLine } from "../bad-line.js";
import { FIELDS, type LogField } from "../options.js";
import { MAX_TITLE_LINES } from "./format.js";
import type { ParsedLog } from "./parsed-log.js";
import { newlinesIn, type Text } from "./text.js";
import { folded, isBadOutcome, OUTCOME_FIELDS, trimmed } from "./vocabulary.js";

const DELIMITERS = [",", ";", "\t", "|"];
const REQUIRED: LogField[] = ["time", "client", "event"];
/** The parser starts an unfinished row again with each block, so a stray quote must not swallow the file. */
const MAX_BLOCKS_IN_A_ROW = 16;
const BAD_QUOTE = 'a quote is not closed where it should be. Inside quotes, write " as "".';

interface Header {
  line: number;
  delimiter: string;
  names: string[];
}

/** The first line that names the fields, so that a title may stand above it. */
function headerOf({ path, head }: Text, log: ParsedLog): Header {
  const lacking = ({ names }: Header): LogField[] =>
    REQUIRED.filter((field) => !names.includes(folded(log.nameOf(field))));
  const candidates = head.split("\n", MAX_TITLE_LINES).flatMap((text, index) =>
    DELIMITERS.map((delimiter) => ({
      line: index + 1,
      delimiter,
      names: Papa.parse<string[]>(text, { delimiter }).data[0]?.map(folded) ?? [],
    })),
  );
  const header = candidates.reduce((best, other) => (lacking(other).length < lacking(best).length ? other : best));
  const [absent] = lacking(header);
  if (absent) throw badLine(path, header.line, `read as the header of a CSV file, ${log.missing(absent)}`);
  const names = FIELDS.map((field) => folded(log.nameOf(field)));
  const twice = names.find((name) => header.names.indexOf(name) !== header.names.lastIndexOf(name));
  if (twice) throw badLine(path, header.line, `two columns are called "${twice}". Rename one.`);
  return header;
}

async function* below({ line }: Header, { head, blocks, linesBefore }: Text): AsyncGenerator<string> {
  let start = linesBefore > 0 ? 0 : head.split("\n", line).join("\n").length + 1;
  for await (const block of blocks) {
    yield block.slice(start);
    start = 0;
  }
}

export async function readCsv(text: Text, log: ParsedLog): Promise<void> {
  if (text.head.trim() === "") return;
  const header = headerOf(text, log);
  const [time, client, event, key, token, trace] = FIELDS.map((field) =>
    header.names.indexOf(folded(log.nameOf(field))),
  );
  const outcomes = OUTCOME_FIELDS.map((name) => header.names.indexOf(name)).filter(
    (column) => ![-1, time, client, event, key, token, trace].includes(column),
  );
  const cell = (cells: string[], column = -1): string => (column < 0 ? "" : trimmed(cells[column] ?? ""));
  const isFilled = (value: string): boolean => value.trim() !== "";
  let line = (text.linesBefore || header.line) + 1;
  let blocksInRow = 0;
  // Only a quoted cell can span lines.
  let hasQuotes = false;
  // The parser keeps back a row with no newline until the text has ended.
  let hasEnded = false;

  function takeRow(cells: string[]): void {
    if (cells.length > header.names.length && cells.slice(header.names.length).some(isFilled))
      throw badLine(text.path, line, `it has more cells than the header. Quote any that holds "${header.delimiter}".`);
    const row = {
      time: cell(cells, time),
      client: cell(cells, client),
      event: cell(cells, event),
      key: cell(cells, key),
      token: cell(cells, token),
      trace: cell(cells, trace),
      failure:
        outcomes.length > 0
          ? cell(
              cells,
              outcomes.find((at) => isBadOutcome(header.names[at] ?? "", cell(cells, at))),
            )
          : "",
    };
    if (row.event === "" && !cells.some(isFilled)) return;
    const isShort = cells.length < header.names.length;
    if (!isShort && !hasEnded) log.add(row, line);
    else if (row.event === "" && isShort && /^\d{4}/.test(row.time)) log.addGap(line, {}, cells.join(header.delimiter));
    else log.addUnframed(row, line, cells.join(header.delimiter), !hasEnded, isShort);
  }

  function takeBlock({ data, errors }: Papa.ParseResult<string[]>): void {
    blocksInRow = data.length === 0 ? blocksInRow + 1 : 0;
    if (blocksInRow > MAX_BLOCKS_IN_A_ROW) throw badLine(text.path, line, BAD_QUOTE);
    const broken = data[errors[0]?.row ?? data.length];
    for (const cells of data) {
      if (cells !== broken) takeRow(cells);
      else if (hasEnded && !cells.join().includes("\n")) log.addGap(line, {}, cells.join(header.delimiter));
      else throw badLine(text.path, line, BAD_QUOTE);
      line++;
      if (hasQuotes) for (const value of cells) line += newlinesIn(value);
    }
  }

  await new Promise((complete, error) => {
    const { delimiter } = header;
    const body = Readable.from(below(header, text), { highWaterMark: 1 }).on("data", (block: string) => {
      hasQuotes ||= block.includes('"');
    });
    // The parser stops listening at its first error, and closing the file then brings a second.
    body.on("error", error).on("end", () => {
      hasEnded = true;
    });
    Papa.parse(body, { delimiter, newline: "\n", chunk: takeBlock, complete, error });
  });
}
