import { UsageError } from "../model/errors.js";
import { shortened } from "../model/words.js";

/** What is wrong with a value, thrown by code that does not know where the value stood. */
export class BadValue extends Error {}

export const badLine = (path: string, line: number, problem: string): UsageError =>
  new UsageError(`${path}, line ${line}: ${problem}`);

/** What was thrown at that line, with the place added to a `BadValue`. */
export const placed = (error: unknown, path: string, line: number): unknown =>
  error instanceof BadValue ? badLine(path, line, error.message) : error;

export const quoted = (value: string): string => `"${shortened(value, 60)}"`;

export const tooMany = (limit: number, what: string): BadValue =>
  new BadValue(`the log has more than ${limit.toLocaleString("en-US")} ${what}. Split it by key or by day.`);
