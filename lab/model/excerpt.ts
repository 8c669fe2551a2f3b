/** A stretch in which more calls were inside than the lock permits. */
export interface Overlap {
  start: number;
  end: number;
  clients: string[];
}

/** The date and time that a log gives to an excerpt's 0. */
export interface WallClock {
  /** From 1970, and the ns after that second. */
  seconds: number;
  ns: number;
  /** Otherwise the log names no zone, and its times are shown as it wrote them. */
  isUtc: boolean;
}

/** What a few holds of a log cannot say by their events. Times are ms on their history's clock. */
export interface Excerpt {
  key: string;
  /** For each call, the `file:line` of its acquire, and of its release if it has one. */
  places: { acquired: string; released?: string }[];
  /** Those that the log proves, after its skew is allowed for. */
  overlaps: Overlap[];
  skewMs: number;
  /** The key's other holds, in runs from the first one's acquire to the last release. */
  leftOut: { start: number; end: number; holds: number }[];
  /** A log whose times are only counters has none. */
  clock?: WallClock | undefined;
}

/** "2024-01-31" and "09:30:00.250 UTC", with as many digits as that moment has. */
export function dateAndTime({ seconds, ns, isUtc }: WallClock, ms: number): [date: string, time: string] {
  const later = ns + Math.round(ms * 1e6);
  const whole = Math.floor(later / 1e9);
  const fraction = String(later - whole * 1e9)
    .padStart(9, "0")
    .replace(/(000){1,2}$/, "");
  const [date = "", time = ""] = new Date((seconds + whole) * 1000).toISOString().split(/[T.]/);
  return [date, `${time}.${fraction}${isUtc ? " UTC" : ""}`];
}
