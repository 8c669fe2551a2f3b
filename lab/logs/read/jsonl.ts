import { badLine, placed, quoted } from "../bad-line.js";
import { FieldPicker, isObject } from "./fields.js";
import type { ParsedLog } from "./parsed-log.js";
import type { Text } from "./text.js";

const LITERAL = /:\s*(-?[\d.]+)/g;

/** `JSON.parse` rounds epoch ns and 64-bit tokens, so their digits are taken from the line. */
function asWritten(line: string, name: string, value: number): string {
  LITERAL.lastIndex = Math.max(0, line.indexOf(`"${name}"`));
  for (let match = LITERAL.exec(line); match; match = LITERAL.exec(line)) {
    if (match[1] && Number(match[1]) === value) return match[1];
  }
  return String(value);
}

function parsed(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

export async function readJsonLines({ path, blocks, linesBefore }: Text, log: ParsedLog): Promise<void> {
  let line = "";
  let lineNumber = linesBefore;
  const picker = new FieldPicker(
    (field) => log.nameOf(field),
    (name, value) => asWritten(line, name, value),
  );
  for await (const block of blocks) {
    for (let start = 0, end = block.indexOf("\n"); end >= 0; start = end + 1, end = block.indexOf("\n", start)) {
      lineNumber++;
      line = block.slice(start, end).trim();
      if (line === "") continue;
      const record = parsed(line);
      if (!isObject(record)) {
        const wayOut = line.startsWith("[") ? "Turn an array into lines with jq -c '.[]'." : "Mend or remove the line.";
        throw badLine(path, lineNumber, `${quoted(line)} is not one whole JSON object. ${wayOut}`);
      }
      try {
        log.add(picker.pick(record), lineNumber);
      } catch (error) {
        throw placed(error, path, lineNumber);
      }
    }
  }
}
