const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

/** "40 ms", "1.5 s", "2 h", and "open-ended" for a lease that lasts as long as a connection. */
export function duration(ms: number): string {
  const size = Math.abs(ms);
  if (size === Infinity) return "open-ended";
  if (size >= 2 * DAY_MS) return `${Number((size / DAY_MS).toFixed(1))} days`;
  if (size >= HOUR_MS) return `${Number((size / HOUR_MS).toFixed(2))} h`;
  if (size >= 999.5) return `${(size / 1000).toFixed(Math.round(size / 10) % 10 === 0 ? 1 : 2)} s`;
  return `${size < 10 ? Number(size.toFixed(1)) : Math.round(size)} ms`;
}

/** Rounds ms as stories and timelines both do, so that they agree. */
export const toMicroseconds = (ms: number): number => Math.round(ms * 1000) / 1000 || 0;

export const leaseWords = (ms: number): string => (ms === Infinity ? "while connected" : `lease ${duration(ms)}`);

export const count = (amount: number, noun: string): string =>
  `${amount.toLocaleString("en-US")} ${noun}${amount === 1 ? "" : "s"}`;

/** "A", "A and B", "A, B and C". */
export const listed = (items: readonly (string | number)[]): string =>
  items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} and ${items.at(-1)}`;

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** A history keeps keys and arguments as byte strings. */
export const fromBytes = (bytes: string): string =>
  new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));

export const toBytes = (text: string): string =>
  Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");

export const shortened = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;
