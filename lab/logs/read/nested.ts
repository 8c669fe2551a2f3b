import { BadValue } from "../bad-line.js";

const MAX_DEPTH = 100;

/** A parsed value with only what JSON can write: maps become records, sets lists, and big numbers text. */
export function plainValue(value: unknown, depth = 0): unknown {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null || value instanceof Date) return value;
  if (depth >= MAX_DEPTH) throw new BadValue(`a value is nested over ${MAX_DEPTH} deep. Mend or remove the line.`);
  const inner = (item: unknown): unknown => plainValue(item, depth + 1);
  if (Array.isArray(value) || value instanceof Set) return [...value].map(inner);
  const members = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(members.map(([name, item]) => [spelt(inner(name)), inner(item)]));
}

/** Any plain value as text, in which two that differ still do. */
export const spelt = (value: unknown): string => (typeof value === "object" ? JSON.stringify(value) : String(value));
