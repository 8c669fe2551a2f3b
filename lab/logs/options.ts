import { UsageError } from "../model/errors.js";

export const FORMATS = ["jsonl", "csv", "edn", "history"] as const;
export type Format = (typeof FORMATS)[number];

export const TIME_UNITS = ["s", "ms", "us", "ns"] as const;
export type TimeUnit = (typeof TIME_UNITS)[number];

export const DATE_ORDERS = ["dmy", "mdy"] as const;

export const FIELDS = ["time", "client", "event", "key", "token", "trace"] as const;
export type LogField = (typeof FIELDS)[number];

export const MAX_PERMITS = 1000;

/** `timeField`, `keyField` and the like give a field's name in the log. Dots reach into nested objects. */
type FieldNames = { [Name in LogField as `${Name}Field`]?: string | undefined };

/** How to read a log, and what its lock promises. */
export interface LogOptions extends FieldNames {
  /** Default: told from each file's content. `jsonl` also reads logfmt, arrays and lines with a prefix. */
  format?: Format | undefined;
  /** The event words. Default `acquired` and `released`, and others of the kind. */
  acquired?: string[] | undefined;
  released?: string[] | undefined;
  /** Of times that are numbers. Default: told from their size. */
  timeUnit?: TimeUnit | undefined;
  /** Of times that name none, such as `Europe/Berlin`. */
  zone?: string | undefined;
  /** Settles a date such as 01/02/2024. */
  dateOrder?: (typeof DATE_ORDERS)[number] | undefined;
  /** Holders allowed at once. Default 1. */
  permits?: number | undefined;
  /** Whether a client may take a key that it holds. */
  reentrant?: boolean | undefined;
  ttlMs?: number | undefined;
  /** The most by which two of the log's clocks may differ. Default 0. */
  skewMs?: number | undefined;
}

export const NS_PER_MS = 1e6;

/** What a log is judged by. Times are in ns, as the log's are. */
export interface Rules {
  permits: number;
  reentrant: boolean;
  ttl: number | undefined;
  skew: number;
}

export function rulesOf({ permits = 1, reentrant = false, ttlMs, skewMs = 0 }: LogOptions): Rules {
  // A NaN from a library's caller would hide every overlap.
  if (!(Number.isInteger(permits) && permits >= 1 && permits <= MAX_PERMITS && skewMs >= 0 && (ttlMs ?? 1) > 0))
    throw new UsageError(`Give permits from 1 to ${MAX_PERMITS}, a ttlMs above 0, and a skewMs of 0 or more.`);
  const ttl = ttlMs === undefined ? undefined : Math.round(ttlMs * NS_PER_MS);
  return { permits, reentrant, ttl, skew: Math.round(skewMs * NS_PER_MS) };
}
