import { crc32 } from "node:zlib";
import { UsageError } from "../../model/errors.js";
import { BadValue, badLine, placed, quoted } from "../bad-line.js";
import { Events, type EventsPart, type LogFile, MAX_EVENTS } from "../events.js";
import type { Gap } from "../gaps.js";
import { FIELDS, type LogField, type LogOptions } from "../options.js";
import { Remarks, type RemarksPart } from "../remarks.js";
import { isTaking, type LogStep, STEP } from "../steps.js";
import { Clock, type Origin } from "./clock.js";
import { digitsBetween } from "./digits.js";
import { deniesGrant, isOpenOutcome, Vocabulary } from "./vocabulary.js";

/** One row's values. A number is whole and exact; an absent value is `""`. */
export type RowValues = Record<LogField, string | number> & {
  /** What the row says went wrong, as in `ok: false`. */
  failure?: string;
};

/** What stands for bytes that are no text. */
const UNDECODED = "\uFFFD";

export const textOf = (cell: string | number): string => (typeof cell === "string" ? cell : String(cell));

/** What was taken from a part of one file, as plain data. */
export interface ParsedLogPart {
  events: EventsPart;
  remarks: RemarksPart;
  origin: Origin | undefined;
  tick: number;
  unseen: Set<LogField>;
  gaps: Gap[];
  notes: Set<string>;
}

/** The rows of one log, from however many files and in whichever format, in one table. */
export class ParsedLog {
  readonly events = new Events();
  readonly remarks = new Remarks();
  readonly clock: Clock;
  /** What a reader had to assume. */
  readonly notes = new Set<string>();
  readonly vocabulary: Vocabulary;
  readonly gaps: Gap[] = [];
  private readonly unseen: Set<LogField>;
  private file: LogFile = { path: "", firstRow: 0, tick: 1 };
  /** The skipped line that best says why a file has no event. A row says more than text. */
  private telling: { line: number; problem: string; isRow: boolean } | undefined;
  private hasLockRows = false;
  private latest: RowValues | undefined;

  constructor(readonly options: LogOptions) {
    this.clock = new Clock(options);
    this.vocabulary = new Vocabulary(options);
    this.unseen = new Set(FIELDS.filter((field) => options[`${field}Field`] !== undefined));
  }

  nameOf(field: LogField): string {
    return this.options[`${field}Field`] ?? field;
  }

  missing(field: LogField): string {
    return `there is no ${quoted(this.nameOf(field))}. If the log calls it otherwise, give --${field}-field.`;
  }

  /** Takes the rows that `read` adds as those of one file. */
  async addFile(path: string, read: () => Promise<void>): Promise<void> {
    this.file = this.events.open(path);
    this.telling = undefined;
    this.latest = undefined;
    this.hasLockRows = false;
    await read();
    this.refuseIfAllSkipped();
  }

  add(row: RowValues, line: number): void {
    const word = textOf(row.event);
    const step = this.vocabulary.stepOf(word);
    const denial =
      row.failure && step !== STEP.failed && isTaking(step ?? 0) && deniesGrant(word, row.failure) && row.failure;
    if (step === undefined && word.includes(UNDECODED)) this.addGap(line, {}, word);
    else if (step === undefined) this.skip(word, line);
    else if (denial && !isOpenOutcome(denial)) this.skipFailure(denial, line);
    else {
      try {
        this.addStep(row, denial ? STEP.asked : step, line);
      } catch (error) {
        // A word such as `timeout` need not be about a lock at all.
        if (error instanceof BadValue && step >= STEP.asked && this.events.size < MAX_EVENTS) this.skip(word, line);
        else throw placed(error, this.file.path, line);
      }
    }
  }

  /** For a row of logfmt or CSV, which has no closing brace to show that it is whole. */
  addUnframed(row: RowValues, line: number, text: string, hasEnd: boolean, mayBeShort = true): void {
    const word = textOf(row.event);
    const step = this.vocabulary.stepOf(word);
    const isAcquire = step === undefined ? this.vocabulary.beginsTaking(word) : isTaking(step);
    if (step === undefined) {
      if (isAcquire !== undefined && text.endsWith(word)) this.addGap(line, { isAcquire }, text);
      else if (!hasEnd && word === "" && mayBeShort && row.time !== "") this.addGap(line, {}, text);
      else this.skip(word, line);
    } else if (!hasEnd && this.looksCut(row, text, mayBeShort)) this.addGap(line, { isAcquire }, text);
    else if (mayBeShort && step < STEP.asked && (row.time === "" || row.client === "")) {
      this.tell(line, true, () => this.missing(row.time === "" ? "time" : "client"));
      this.addGap(line, { isAcquire }, text);
    } else this.add(row, line);
  }

  addGap(line: number, { isAcquire, isWide = false }: Partial<Pick<Gap, "isAcquire" | "isWide">>, text: string): void {
    const { path } = this.file;
    this.gaps.push({ path, line, row: this.events.size, isAcquire, isWide });
    this.tell(line, false, () => `${quoted(text)} is not one whole row. Mend it, or log JSON, logfmt or CSV.`);
    const what = isAcquire === undefined ? "a lock event" : isAcquire ? "an acquire" : "a release";
    this.remarks.add("damaged", () => `${path}:${line} was skipped: it is cut or damaged, and may have been ${what}.`);
  }

  /** The text is not repeated in a report, as it may hold anything. */
  skipText(line: number, text: string): void {
    this.tell(line, false, () => `${quoted(text)} is plain text. Log each event as JSON, logfmt or CSV.`);
    this.remarks.add("text", () => `${this.file.path}:${line} was skipped: it is plain text.`);
  }

  asPart(): ParsedLogPart {
    const { events, remarks, clock, file, unseen, gaps, notes } = this;
    return {
      events: events.asPart(),
      remarks: remarks.kinds,
      origin: clock.first,
      tick: file.tick,
      unseen,
      gaps,
      notes,
    };
  }

  /** Takes the rest of the present file. Says false, and takes nothing, if its rows must be added one by one. */
  append({ events, remarks, origin, tick, unseen, gaps, notes }: ParsedLogPart): boolean {
    const later = this.clock.until(origin);
    const rowsBefore = this.events.size;
    if (later === undefined || !this.events.append(events, later)) return false;
    this.remarks.append(remarks);
    this.hasLockRows ||= (events.steps & ~(1 << STEP.failed)) !== 0;
    for (const gap of gaps) this.gaps.push({ ...gap, row: rowsBefore + gap.row });
    for (const note of notes) this.notes.add(note);
    this.file.tick = Math.min(this.file.tick, tick);
    for (const field of this.unseen) if (!unseen.has(field)) this.unseen.delete(field);
    return true;
  }

  /** A misspelt `--key-field` would make one lock of many, and so raise false alarms. */
  refuseUnseenFields(): void {
    const [field] = this.unseen;
    if (field && this.events.size > 0) throw new UsageError(`${this.file.path}: on every row ${this.missing(field)}`);
  }

  private addStep(row: RowValues, step: LogStep, line: number): void {
    if (row.time === "") throw new BadValue(this.missing("time"));
    if (row.client === "") throw new BadValue(this.missing("client"));
    if (this.unseen.size > 0) for (const field of this.unseen) if (row[field] !== "") this.unseen.delete(field);
    this.events.add({
      line,
      time: this.clock.read(row.time),
      step,
      client: textOf(row.client),
      key: textOf(row.key),
      token: this.tokenOf(row.token, line),
      // Only holds of one client and key that are open at once must differ, so a hash is enough.
      trace: row.trace === "" ? 0 : crc32(textOf(row.trace)) || 1,
    });
    this.file.tick = Math.min(this.file.tick, this.clock.tick);
    this.latest = row;
    this.hasLockRows ||= step !== STEP.failed;
  }

  /** A last line with no newline is often whole. But `token=12` may be what is left of `token=1204`. */
  private looksCut(row: RowValues, text: string, mayBeShort: boolean): boolean {
    const { latest, events } = this;
    if (!latest) return false;
    if (row.time === "" || row.client === "" || (row.key === "" && latest.key !== "")) return mayBeShort;
    const endsIn = (field: LogField): boolean => row[field] !== "" && text.endsWith(textOf(row[field]));
    const begins = (names: string[], start: string): boolean =>
      names.some((name) => name !== start && name.startsWith(start));
    if (endsIn("token")) return textOf(row.token).length < String(events.latestToken(textOf(row.key)) ?? "").length;
    if (endsIn("time")) return !/z$/i.test(text) && textOf(row.time).length < textOf(latest.time).length;
    if (endsIn("key")) return begins(events.keys.names, textOf(row.key));
    return endsIn("client") && begins(events.clients.names, textOf(row.client));
  }

  private refuseIfAllSkipped(): void {
    if (!this.telling || this.hasLockRows) return;
    const { line, problem } = this.telling;
    throw badLine(this.file.path, line, `no row of this file is an acquire or a release, and here ${problem}`);
  }

  private tell(line: number, isRow: boolean, problem: () => string): void {
    if (!this.telling || (isRow && !this.telling.isRow)) this.telling = { line, problem: problem(), isRow };
  }

  private skip(word: string, line: number): void {
    const problem = (): string =>
      word === ""
        ? this.missing("event")
        : `the event is ${quoted(word)}. If that takes or frees the lock, give --acquired or --released.`;
    this.tell(line, true, problem);
    this.remarks.add("skipped", () => `${this.file.path}:${line} was skipped: ${problem()}`);
  }

  private skipFailure(failure: string, line: number): void {
    const place = `${this.file.path}:${line}`;
    this.remarks.add("attempt", () => `${place} was skipped: it says ${quoted(failure)}, so it is no grant.`);
  }

  private tokenOf(token: string | number, line: number): number | bigint | undefined {
    if (typeof token === "number") return token;
    if (token === "") return undefined;
    const whole = token.length < 16 ? digitsBetween(token, 0, token.length) : Number.NaN;
    if (whole >= 0) return whole;
    // A table with gaps in a column of whole numbers is often saved with 7.0 for 7.
    if (/^-?\d{1,15}(\.0+)?$/.test(token)) return Number(token);
    if (/^-?\d{16,40}$/.test(token)) return Number.isSafeInteger(Number(token)) ? Number(token) : BigInt(token);
    const [, decimals = "", exponent] = /^\d(?:\.(\d{1,14}))?e\+(\d+)$/i.exec(token) ?? [];
    const hasEveryDigit = exponent !== undefined && decimals.length >= Number(exponent);
    if (hasEveryDigit && Number.isInteger(Number(token))) return Number(token);
    this.remarks.add(
      "odd-token",
      () =>
        `The token ${quoted(token)} (${this.file.path}:${line}) is not a whole number, so its order is not checked.`,
    );
    return undefined;
  }
}
