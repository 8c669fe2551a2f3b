import { DateTime, Info } from "luxon";
import { UsageError } from "../../model/errors.js";
import { BadValue, quoted } from "../bad-line.js";
import type { LogOptions } from "../options.js";

/** By separator. Trying a format that fails would load the system's locale, which is slow. */
const YEAR_FIRST: Record<string, string> = { "-": "y-M-d", "/": "y/M/d", ".": "y.M.d" };
const NAMED_MONTH = ["MMM", "MMMM"].flatMap((month) => [
  `d ${month} y`,
  `d-${month}-y`,
  `d/${month}/y`,
  `${month} d y`,
]);
const ORDERED = { dmy: ["d/M/y", "d.M.y", "d-M-y"], mdy: ["M/d/y", "M.d.y", "M-d-y"] };
const OFFSET = /^(?:Z|UTC|GMT)?(?:([+-]\d\d?):?(\d\d)?)?(?: \w+|\[.*\]| \(.*\))?$/i;

export const unreadableTime = (text: string): BadValue =>
  new BadValue(
    `${quoted(text)} is not a time that can be read. Give ISO 8601 down to the second or finer, such as 2024-01-31T09:30:00.250Z, or an epoch number.`,
  );

export interface Hour {
  /** When it began, from 1970. */
  seconds: number;
  hasZone: boolean;
}

/** Finds the hour that a written time lies in. Every row of that hour shares the answer, so this may be slow. */
export class Calendar {
  private readonly zone: string;

  constructor(private readonly options: LogOptions) {
    this.zone = options.zone ?? "utc";
    if (!Info.normalizeZone(this.zone).isValid)
      throw new UsageError(`${quoted(this.zone)} is not a time zone. Give --zone one such as UTC or Europe/Berlin.`);
  }

  /** `before` is the date and the hour, and `after` what follows the seconds. */
  hourOf(before: string, after: string, text: string): Hour {
    const [, date = "", hour = ""] =
      /^(?:[a-z]+day,? |(?:mon|tue|wed|thu|fri|sat|sun),? )?(.*?)[T\s:_,]+(\d\d?)$/i.exec(before) ?? [];
    const [, meridiem, zoneText = ""] = /^\s*([ap]m)?\s*(.*)$/is.exec(after) ?? [];
    const zone = zoneText ? this.zoneOf(zoneText, text) : this.zone;
    const written = `${date.replaceAll(",", "")} ${hour}${meridiem ? ` ${meridiem}` : ""}`;
    const read = (formats: string[]): DateTime[] =>
      formats
        .map((format) => DateTime.fromFormat(written, `${format} ${meridiem ? "h a" : "H"}`, { zone, locale: "en-US" }))
        // A year of two digits could as well be the day.
        .filter(({ isValid, year }) => isValid && year >= 1000);
    const { dateOrder } = this.options;
    const formats = /^\d{4}/.test(date)
      ? [YEAR_FIRST[date.charAt(4)] ?? "yyyyMMdd"]
      : [...NAMED_MONTH, ...(dateOrder ? ORDERED[dateOrder] : Object.values(ORDERED).flat())];
    const [first, ...others] = read(formats);
    if (!first) throw unreadableTime(text);
    if (others.some((other) => +other !== +first))
      throw new BadValue(`${quoted(text)} may have the day or the month first. Give --date-order dmy or mdy.`);
    if (first.getPossibleOffsets().length > 1)
      throw new BadValue(
        `${quoted(text)} came twice in ${zone}, as the clocks went back. Log times with their offset.`,
      );
    return { seconds: first.toSeconds(), hasZone: zoneText !== "" };
  }

  private zoneOf(zoneText: string, text: string): string {
    const match = OFFSET.exec(zoneText);
    if (match) return match[1] ? `UTC${match[1]}:${match[2] ?? "00"}` : "utc";
    throw new BadValue(
      `${quoted(text)} ends in ${quoted(zoneText)}, which is no sure zone. Log Z or an offset such as +01:00.`,
    );
  }
}
