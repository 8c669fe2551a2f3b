import { BadValue, quoted } from "../bad-line.js";
import { type LogOptions, TIME_UNITS, type TimeUnit } from "../options.js";
import { Calendar, type Hour, unreadableTime } from "./dates.js";
import { digitsBetween } from "./digits.js";

/** How many digits of a whole number in each unit lie below the second. */
const DIGITS: Record<TimeUnit, number> = { s: 0, ms: 3, us: 6, ns: 9 };
const POWERS = [1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9];
const power = (exponent: number): number => POWERS[exponent] ?? 1;

const NUMBER = /^(\d+)(?:[.,](\d+))?$/;
/** A spreadsheet shows 1.7E+12 for a number whose other digits it has dropped. */
const EXACT_EXPONENT = /^\d\.\d{9,}e\+?\d+$/i;
const TIME_OF_DAY = /^(.{6,40}?[T\s:_])(\d\d?):([0-5]\d):([0-5]\d|60)(?:[.,](\d+))?(.*)$/i;

const [COLON, POINT] = [58, 46];

/** A date as it is written around its time of day. Most rows differ from an earlier one only there. */
interface Day {
  before: string;
  after: string;
  kind: Kind;
  /** When each hour that was met began, by its number as written. */
  hours: number[];
}

/** Only from 1998 to 2128, so that a counter is seldom taken for a date. */
function epochUnitOf(whole: number): TimeUnit | undefined {
  for (const unit of TIME_UNITS) {
    const seconds = whole / power(DIGITS[unit]);
    if (seconds >= 0.9e9 && seconds < 5e9) return unit;
  }
  return undefined;
}

/** Times of different kinds cannot be set against each other without a guess. */
type Kind = "absolute" | "zoneless" | "counter";

const GUESSES: Record<Kind, string[]> = {
  absolute: [],
  zoneless: ["The times name no zone, and are taken to share one that keeps no summer time. --zone names it."],
  counter: ["The times are no epoch numbers, and are taken to be in ms. --time-unit says otherwise."],
};

/** The first time that a clock read. */
export interface Origin {
  kind: Kind;
  text: string;
  seconds: number;
}

/** Reads times as whole ns from the first one's second. That is exact for 104 days each way, and keeps order beyond. */
export class Clock {
  /** The step, in ns, in which the last time was written. */
  tick = 1;
  first: Origin | undefined;
  private readonly calendar: Calendar;
  private readonly hours = new Map<string, Hour>();
  private readonly days = new Map<string, Day>();
  private day: Day | undefined;

  constructor(private readonly options: LogOptions) {
    this.calendar = new Calendar(options);
  }

  /** What had to be assumed. */
  get notes(): string[] {
    return GUESSES[this.first?.kind ?? "absolute"];
  }

  /** The ns from this clock's zero to another's, if their times can be set against each other. */
  until(other: Origin | undefined): number | undefined {
    return this.first && other?.kind === this.first.kind ? (other.seconds - this.first.seconds) * 1e9 : undefined;
  }

  read(value: string | number): number {
    if (typeof value === "number") return this.readWhole(value);
    const before = value.slice(0, this.day?.before.length ?? 0);
    if (before !== this.day?.before) this.day = this.days.get(before) ?? this.day;
    const time = before === this.day?.before ? this.readWithin(this.day, value) : Number.NaN;
    if (!Number.isNaN(time)) return time;
    const whole = value.length < 16 ? digitsBetween(value, 0, value.length) : Number.NaN;
    if (whole >= 0) return this.readWhole(whole);
    const number = NUMBER.exec(value);
    if (number) return this.readDigits(number[1] ?? "", number[2] ?? "", value);
    if (EXACT_EXPONENT.test(value) && Number(value) < 1e21) return this.read(String(Number(value)));
    return this.readDate(value);
  }

  private readDate(text: string): number {
    const parts = TIME_OF_DAY.exec(text);
    if (!parts) throw unreadableTime(text);
    const [, before = "", written = "", minutes, seconds, fraction = "", after = ""] = parts;
    const hour = this.hourOf(before + written, after, text);
    const kind = hour.hasZone || this.options.zone ? "absolute" : "zoneless";
    const known = this.days.get(before);
    this.day = known?.after === after ? known : { before, after, kind, hours: [] };
    this.day.hours[Number(written)] = hour.seconds;
    this.days.set(before, this.day);
    return this.withFraction(hour.seconds + 60 * Number(minutes) + Number(seconds), fraction, kind, text);
  }

  /** NaN unless the text, which begins as that day does, has a plain time in a known hour, such as `9:30:07.250`. */
  private readWithin({ before, after, kind, hours }: Day, text: string): number {
    const colon = before.length + (text.charCodeAt(before.length + 1) === COLON ? 1 : 2);
    const point = colon + 6;
    const end = text.length - after.length;
    const digits = Math.max(0, end - point - 1);
    const isPlain = end === point || (text.charCodeAt(point) === POINT && digits > 0 && digits <= 9);
    if (!isPlain || text.charCodeAt(colon) !== COLON || text.charCodeAt(colon + 3) !== COLON) return Number.NaN;
    const hour = hours[digitsBetween(text, before.length, colon)];
    const minute = digitsBetween(text, colon + 1, colon + 3);
    const second = digitsBetween(text, colon + 4, point);
    if (hour === undefined || !(minute < 60 && second < 60) || text.slice(end) !== after) return Number.NaN;
    return this.sinceOrigin(hour + 60 * minute + second, digitsBetween(text, point + 1, end), digits, kind, text);
  }

  private readWhole(whole: number): number {
    const unit = this.options.timeUnit ?? epochUnitOf(whole);
    const digits = DIGITS[unit ?? "ms"];
    const below = whole % power(digits);
    return this.sinceOrigin((whole - below) / power(digits), below, digits, unit ? "absolute" : "counter", whole);
  }

  private readDigits(whole: string, fraction: string, text: string): number {
    if (whole.length > 20) throw unreadableTime(text);
    if (whole.length <= 3 && fraction.length === 3 && text.includes(","))
      throw new BadValue(`the comma in ${quoted(text)} may mark thousands or decimals. Write the time without it.`);
    const unit = this.options.timeUnit ?? epochUnitOf(digitsBetween(whole, 0, whole.length));
    const digits = DIGITS[unit ?? "ms"];
    const padded = whole.padStart(digits, "0");
    const point = padded.length - digits;
    const kind = unit ? "absolute" : "counter";
    return this.withFraction(digitsBetween(padded, 0, point), padded.slice(point) + fraction, kind, text);
  }

  private hourOf(before: string, after: string, text: string): Hour {
    const name = `${before}\n${after}`;
    const hour = this.hours.get(name) ?? this.calendar.hourOf(before, after, text);
    this.hours.set(name, hour);
    return hour;
  }

  private withFraction(seconds: number, fraction: string, kind: Kind, text: string): number {
    const digits = Math.min(fraction.length, 9);
    return this.sinceOrigin(seconds, digitsBetween(fraction, 0, digits), digits, kind, text);
  }

  private sinceOrigin(seconds: number, below: number, digits: number, kind: Kind, written: string | number): number {
    this.first ??= { kind, text: String(written), seconds };
    if (kind !== this.first.kind) {
      const both = `${quoted(String(written))} cannot be set against the earlier ${quoted(this.first.text)}`;
      throw new BadValue(
        kind === "counter" || this.first.kind === "counter"
          ? `${both}, as only one is a date. Mend it, or give --time-unit.`
          : `${both}, as only one names its zone. Give --zone, such as --zone UTC.`,
      );
    }
    this.tick = power(9 - digits);
    return (seconds - this.first.seconds) * 1e9 + below * this.tick;
  }
}
