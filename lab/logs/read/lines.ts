import { placed } from "../bad-line.js";
import { FIELDS } from "../options.js";
import { FieldPicker, isObject } from "./fields.js";
import { Fragments } from "./fragments.js";
import { pairsIn } from "./logfmt.js";
import { type ParsedLog, type RowValues, textOf } from "./parsed-log.js";
import { withoutPrefix } from "./prefix.js";
import { Splitter } from "./splitter.js";
import { LIST_FIELD, LIST_START, type Text } from "./text.js";
import { folded } from "./vocabulary.js";

const LITERAL = /:\s*(-?[\d.]+)/g;
const [OPEN, CLOSE] = [123, 125];
/** Where Docker, CloudWatch, journald and Cloud Logging keep the line that a program wrote. */
const CARRIERS = ["log", "message", "@message", "MESSAGE", "textPayload"];
const HOLDS_ROW = /\{\s*"|\w=/;
const EXPORTED_LIST = new RegExp(LIST_FIELD);
/** What Python and hand-made loggers write, though JSON forbids it. */
const NOT_FINITE = /(?<="):\s*(NaN|-?Infinity)(?=\s*[,}])/g;
const LAST_COMMA = /,\s*\}$/;
const MAX_WRAPPINGS = 4;
/** Docker splits a line at 16 KB, which is at least this many letters. */
const SPLIT_LENGTH = 4096;

/** `JSON.parse` rounds epoch ns and 64-bit tokens, so their digits are taken from the line. */
function asWritten(line: string, name: string, value: number): string {
  LITERAL.lastIndex = Math.max(0, line.indexOf(`"${name}"`));
  for (let match = LITERAL.exec(line); match; match = LITERAL.exec(line)) {
    if (match[1] && Number(match[1]) === value) return match[1];
  }
  return String(value);
}

function objectIn(text: string): Record<string, unknown> | undefined {
  // A parse that fails is slow.
  if (text.charCodeAt(0) !== OPEN || text.charCodeAt(text.length - 1) !== CLOSE) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Takes lines of JSON, logfmt or plain text. The lines that a record carries go to a reader of their own. */
class LineReader {
  private readonly picker: FieldPicker;
  private readonly fragments: Fragments;
  private readonly splitter: Splitter;
  private readonly fieldNames: string[];
  /** The starts of split lines, by source. */
  private readonly partials = new Map<string, { text: string; line: number }>();
  private inner: LineReader | undefined;
  private json = "";
  private source = "";
  /** When the present line was collected, for a row with no time of its own. */
  private stamp: RowValues["time"] = "";
  private objectLine = 0;
  private isInLongLine = false;

  constructor(
    private readonly log: ParsedLog,
    /** Whether carried lines end in a newline, so that one without it is only a part. */
    private readonly marksEnds: boolean,
    private readonly depth = 0,
  ) {
    this.picker = new FieldPicker(
      (field) => log.nameOf(field),
      (name, value) => asWritten(this.json, name, value),
    );
    this.fieldNames = FIELDS.map((field) => folded(log.nameOf(field)));
    this.fragments = new Fragments(log);
    this.splitter = new Splitter({
      object: (text, line) => this.takeObject(text, line),
      rest: (text, line) => {
        if (line !== this.objectLine || this.fragments.mayBeEvent(text)) this.fragments.skip(text, line);
      },
    });
  }

  /** `hasEnd` is false where no newline follows: in a file's last line, or a piece of a long array. */
  take(written: string, line: number, hasEnd = true, stamp: RowValues["time"] = ""): void {
    this.stamp = stamp;
    if (this.isInLongLine) {
      this.split(written, line, hasEnd);
      return;
    }
    const record = this.splitter.isInObject ? undefined : objectIn(written);
    if (record) {
      this.takeRecord(record, written, line);
      return;
    }
    const { text, source, time, isPartial } = withoutPrefix(written);
    if (time) this.stamp = time;
    const whole = this.joined(source, text, line, isPartial);
    if (whole) this.takeBare(whole.text, whole.line, source, hasEnd);
  }

  end(): void {
    for (const [source, { text, line }] of this.partials) {
      if (source.startsWith("\n")) this.carried().take(text, line, false);
      else this.takeBare(text, line, source, false);
    }
    this.splitter.end();
    this.inner?.end();
  }

  private joined(source: string, text: string, line: number, isPartial: boolean) {
    const start = this.partials.size > 0 ? this.partials.get(source) : undefined;
    const whole = start ? { text: start.text + text, line: start.line } : { text, line };
    if (isPartial) this.partials.set(source, whole);
    else if (start) this.partials.delete(source);
    return isPartial ? undefined : whole;
  }

  private takeBare(written: string, line: number, source: string, hasEnd: boolean): void {
    const { splitter } = this;
    const text = written.trim();
    if (text === "") return;
    if (splitter.isInObject && !(source === this.source && splitter.continuesWith(written))) splitter.end();
    this.source = source;
    const isOfList = splitter.isInList && /^[,\]]|^\{.*,$/.test(text);
    if (splitter.isInObject || isOfList || text === "{" || LIST_START.test(text)) this.split(written, line, hasEnd);
    else this.takeSingle(text, line, hasEnd);
  }

  private split(text: string, line: number, hasEnd: boolean): void {
    this.splitter.feed(text, line);
    this.isInLongLine = !hasEnd && this.depth === 0;
    if (hasEnd) this.splitter.endLine();
  }

  /** A line that stands by itself. Its JSON may follow a logger's own prefix, such as a level. */
  private takeSingle(text: string, line: number, hasEnd: boolean): void {
    const start = text.search(/\{\s*"/);
    const before = start < 0 ? text : text.slice(0, start);
    if (before.includes("=") && this.takePairs(text, line, hasEnd, start >= 0)) return;
    if (start < 0 || /"[:,]/.test(before)) {
      this.fragments.skip(text, line);
      return;
    }
    const json = text.slice(start);
    const record = objectIn(json);
    if (record) this.takeRecord(record, json, line);
    else if (start > 0 && !json.includes("}")) this.fragments.skip(text, line);
    else {
      this.split(json, line, true);
      if (!this.splitter.isInList) this.splitter.end();
    }
  }

  /** Says false if the line is not logfmt after all. */
  private takePairs(text: string, line: number, hasEnd: boolean, hasJson: boolean): boolean {
    const { log } = this;
    const { record, repeated, hasOpenQuote } = pairsIn(text);
    const row = this.picker.pick(record);
    if (row.event === "" && hasJson) return false;
    const isLockEvent = log.vocabulary.stepOf(String(row.event)) !== undefined;
    const isTangled = repeated.some((name) => this.fieldNames.includes(folded(name))) || String(row.time).includes("=");
    const lacksEvent = row.event === "" && row.time !== "" && this.stopsShort(record, text);
    const lacksStart = line === 1 && row.time === "" && (row.key !== "" || row.client !== "");
    if (!isLockEvent && (lacksEvent || lacksStart)) this.fragments.skip(text, line, true);
    else if (row.event === "" && row.time === "") this.fragments.skip(text, line);
    else if (isTangled || (isLockEvent && hasOpenQuote)) this.fragments.skip(text, line, true);
    else log.addUnframed(this.stamped(row), line, text, hasEnd);
    return true;
  }

  /** Whether a line of logfmt has nothing but a lock event's first fields, or ends in the start of a field's name. */
  private stopsShort(record: Record<string, string>, text: string): boolean {
    const last = folded(text.slice(text.lastIndexOf(" ") + 1));
    return (
      Object.keys(record).every((name) => this.fieldNames.includes(folded(name))) ||
      this.fieldNames.some((name) => `${name}=`.startsWith(last))
    );
  }

  private takeObject(text: string, line: number): void {
    this.objectLine = line;
    const record = objectIn(text) ?? objectIn(text.replace(NOT_FINITE, ":null").replace(LAST_COMMA, "}"));
    if (record) this.takeRecord(record, text, line);
    else this.takeBroken(text, line);
  }

  /** A writer that died in the middle of a line leaves the next row on that line too. */
  private takeBroken(text: string, line: number): void {
    const opening = /^\{\s*"[^"]*"/.exec(text)?.[0];
    const next = opening ? text.lastIndexOf(opening) : 0;
    const json = text.slice(next).trim();
    const record = next > 0 ? objectIn(json) : undefined;
    this.fragments.skip(record ? text.slice(0, next) : text, line);
    if (record) this.takeRecord(record, json, line);
  }

  private takeRecord(record: Record<string, unknown>, json: string, line: number): void {
    this.json = json;
    const row = this.picker.pick(record);
    const { log } = this;
    if (log.vocabulary.stepOf(textOf(row.event)) !== undefined)
      log.add(row.time === "" ? this.stamped(row) : row, line);
    else if (this.depth >= MAX_WRAPPINGS || !this.unwrap(record, row, line)) log.add(row, line);
  }

  /** Says whether the record only carries other lines, which have then been taken. */
  private unwrap(record: Record<string, unknown>, row: RowValues, line: number): boolean {
    const list = row.event === "" && (record.events ?? record.logEvents) ? this.json.search(EXPORTED_LIST) : -1;
    if (list >= 0) {
      this.carried().split(`{${this.json.slice(list)}`, line, true);
      return true;
    }
    const text = record[CARRIERS.find((name) => typeof record[name] === "string") ?? ""];
    if (typeof text !== "string" || (row.event !== "" && row.event !== text.trim())) return false;
    const isDocker = typeof record.stream === "string";
    const isCloudWatch = typeof record.timestamp === "number" && row.client === "";
    if (!isDocker && !isCloudWatch && !HOLDS_ROW.test(text)) return false;
    // No prefix begins with a newline, so this source is never taken for one.
    const source = `\n${record.stream}`;
    const mayGoOn = isDocker && !text.endsWith("\n") && (this.marksEnds || text.length >= SPLIT_LENGTH);
    const whole = this.joined(source, text, line, mayGoOn && (this.partials.has(source) || !objectIn(text)));
    const stamp = row.time || (record.time ?? record.timestamp);
    const time = typeof stamp === "string" || typeof stamp === "number" ? stamp : "";
    if (whole) for (const part of whole.text.trimEnd().split("\n")) this.carried().take(part, whole.line, true, time);
    return true;
  }

  private carried(): LineReader {
    this.inner ??= new LineReader(this.log, this.marksEnds, this.depth + 1);
    return this.inner;
  }

  private stamped(row: RowValues): RowValues {
    if (row.time !== "" || this.stamp === "" || this.log.vocabulary.stepOf(String(row.event)) === undefined) return row;
    this.log.notes.add(
      `Rows with no "${this.log.nameOf("time")}" have the time at which their line was collected, which is a little late. Allow for that with --skew, or give --time-field.`,
    );
    return { ...row, time: this.stamp };
  }
}

export async function readLines({ path, head, blocks, linesBefore }: Text, log: ParsedLog): Promise<void> {
  const reader = new LineReader(log, head.includes('\\n"'));
  let line = linesBefore + 1;
  try {
    for await (const block of blocks) {
      let start = 0;
      for (let end = block.indexOf("\n"); end >= 0; start = end + 1, end = block.indexOf("\n", start), line++)
        reader.take(block.slice(start, end), line);
      if (start < block.length) reader.take(block.slice(start), line, false);
    }
    reader.end();
  } catch (error) {
    throw placed(error, path, line);
  }
}
