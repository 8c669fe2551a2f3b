import { crc32 } from "node:zlib";
import { UsageError } from "../../model/errors.js";
import { BadValue, badLine, placed, quoted } from "../bad-line.js";
import { Events, type EventsPart, type LogFile } from "../events.js";
import { FIELDS, type LogField, type LogOptions } from "../options.js";
import { Remarks, type RemarksPart } from "../remarks.js";
import { Clock, type Origin } from "./clock.js";
import { digitsBetween } from "./digits.js";

/** One row's values. A number is whole and exact; an absent value is `""`. */
export type RowValues = Record<LogField, string | number>;

const textOf = (cell: string | number): string => (typeof cell === "string" ? cell : String(cell));

/** LogField names and event words match whatever their letter case and the space around them. */
export const folded = (name: string): string => name.trim().toLowerCase();

/** What was taken from a part of one file, as plain data. */
export interface ParsedLogPart {
  events: EventsPart;
  remarks: RemarksPart;
  origin: Origin | undefined;
  tick: number;
  unseen: Set<LogField>;
}

/** The rows of one log, from however many files and in whichever format, in one table. */
export class ParsedLog {
  readonly events = new Events();
  readonly remarks = new Remarks();
  readonly clock: Clock;
  /** What a reader had to assume. */
  readonly notes: string[] = [];
  private readonly meanings = new Map<string, boolean>();
  private readonly unseen: Set<LogField>;
  /** As they were written. Comparing is quicker than hashing. */
  private latestAcquire: string | undefined;
  private latestRelease: string | undefined;
  private file: LogFile = { path: "", firstRow: 0, tick: 1 };
  private firstSkipped: { line: number; problem: string } | undefined;

  constructor(readonly options: LogOptions) {
    this.clock = new Clock(options);
    const { acquired = ["acquired", "acquire"], released = ["released", "release"] } = options;
    for (const word of released) this.meanings.set(folded(word), false);
    for (const word of acquired) {
      if (this.meanings.get(folded(word)) === false)
        throw new UsageError(`${quoted(word)} cannot mean both acquired and released. Give each its own word.`);
      this.meanings.set(folded(word), true);
    }
    this.unseen = new Set(FIELDS.filter((field) => options[`${field}Field`] !== undefined));
  }

  nameOf(field: LogField): string {
    return this.options[`${field}Field`] ?? field;
  }

  missing(field: LogField): string {
    return `there is no ${quoted(this.nameOf(field))}. If the log calls it otherwise, give --${field}-field.`;
  }

  /** True for an acquire, false for a release, and undefined for any other word. */
  meaningOf(word: string): boolean | undefined {
    if (word === this.latestAcquire) return true;
    if (word === this.latestRelease) return false;
    const meaning = this.meanings.get(folded(word));
    if (meaning === true) this.latestAcquire = word;
    if (meaning === false) this.latestRelease = word;
    return meaning;
  }

  /** Takes the rows that `read` adds as those of one file. */
  async addFile(path: string, read: () => Promise<void>): Promise<void> {
    this.file = this.events.open(path);
    this.firstSkipped = undefined;
    await read();
    this.refuseIfAllSkipped();
  }

  add(row: RowValues, line: number): void {
    const isAcquire = this.meaningOf(textOf(row.event));
    if (isAcquire === undefined) {
      this.skip(textOf(row.event), line);
      return;
    }
    try {
      if (row.time === "") throw new BadValue(this.missing("time"));
      if (row.client === "") throw new BadValue(this.missing("client"));
      if (this.unseen.size > 0) for (const field of this.unseen) if (row[field] !== "") this.unseen.delete(field);
      this.events.add({
        line,
        time: this.clock.read(row.time),
        isAcquire,
        client: textOf(row.client),
        key: textOf(row.key),
        token: this.tokenOf(row.token, line),
        // Only holds of one client and key that are open at once must differ, so a hash is enough.
        trace: row.trace === "" ? 0 : crc32(textOf(row.trace)) || 1,
      });
      this.file.tick = Math.min(this.file.tick, this.clock.tick);
    } catch (error) {
      throw placed(error, this.file.path, line);
    }
  }

  asPart(): ParsedLogPart {
    const { events, remarks, clock, file, unseen } = this;
    return { events: events.asPart(), remarks: remarks.kinds, origin: clock.first, tick: file.tick, unseen };
  }

  /** Takes the rest of the present file. Says false, and takes nothing, if its rows must be added one by one. */
  append({ events, remarks, origin, tick, unseen }: ParsedLogPart): boolean {
    const later = this.clock.until(origin);
    if (later === undefined || !this.events.append(events, later)) return false;
    this.remarks.append(remarks);
    this.file.tick = Math.min(this.file.tick, tick);
    for (const field of this.unseen) if (!unseen.has(field)) this.unseen.delete(field);
    return true;
  }

  /** A misspelt `--key-field` would make one lock of many, and so raise false alarms. */
  refuseUnseenFields(): void {
    const [field] = this.unseen;
    if (field && this.events.size > 0) throw new UsageError(`${this.file.path}: on every row ${this.missing(field)}`);
  }

  private refuseIfAllSkipped(): void {
    if (!this.firstSkipped || this.events.size > this.file.firstRow) return;
    const { line, problem } = this.firstSkipped;
    throw badLine(this.file.path, line, `no row of this file is an acquire or a release, and here ${problem}`);
  }

  private skip(word: string, line: number): void {
    const problem = (): string =>
      word === ""
        ? this.missing("event")
        : `the event is ${quoted(word)}. If that takes or frees the lock, give --acquired or --released.`;
    this.firstSkipped ??= { line, problem: problem() };
    this.remarks.add("skipped", () => `${this.file.path}:${line} was skipped: ${problem()}`);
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
