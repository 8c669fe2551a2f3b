import { appendFileSync, writeFileSync } from "node:fs";
import { randomStream } from "../lab/engines/sim/random.js";

const START_MS = Date.UTC(2025, 0, 1);
const CLIENTS = 50;
const ROWS_A_WRITE = 2000;

export interface Shape {
  format: "jsonl" | "csv";
  events: number;
  keys: number;
  /** One hold, nine tenths of the way through, outlasts the next entry to its key. */
  hasOverlap?: true;
  isShuffled?: true;
}

const seconds: string[] = [];

/** `toISOString` would take most of the time, so it is asked once for each second. */
function isoTime(ms: number): string {
  const second = Math.floor(ms / 1000);
  seconds[second] ??= new Date(START_MS + 1000 * second).toISOString().slice(0, -"000Z".length);
  return `${seconds[second]}${String(ms % 1000).padStart(3, "0")}Z`;
}

/** Clients take turns at the keys, with ISO times and fencing tokens. */
function lineOf(row: number, { format, events, keys, hasOverlap }: Shape): string {
  const hold = Math.floor(row / 2);
  const heldMs = hasOverlap && hold === Math.floor(0.45 * events) ? 10 * keys + 3 : 7;
  const time = isoTime(10 * hold + (row % 2) * heldMs);
  const client = `worker-${((hold % keys) + Math.floor(hold / keys)) % CLIENTS}`;
  const event = row % 2 === 0 ? "acquired" : "released";
  const key = keys === 1 ? "stock" : `stock:${hold % keys}`;
  if (format === "csv") return `${time},${client},${event},${key},${hold}\n`;
  return `{"time":"${time}","client":"${client}","event":"${event}","key":"${key}","token":${hold}}\n`;
}

/** The same order in every run. */
function shuffled(length: number): Uint32Array {
  const random = randomStream(1, "shuffle");
  const order = new Uint32Array(length);
  for (let next = 0; next < length; next++) {
    const place = Math.floor(random() * (next + 1));
    order[next] = order[place] ?? 0;
    order[place] = next;
  }
  return order;
}

export function writeLog(path: string, shape: Shape): void {
  const { format, events, isShuffled } = shape;
  const order = isShuffled && shuffled(events);
  writeFileSync(path, format === "csv" ? "time,client,event,key,token\n" : "");
  for (let first = 0; first < events; first += ROWS_A_WRITE) {
    let text = "";
    for (let line = first; line < Math.min(first + ROWS_A_WRITE, events); line++)
      text += lineOf(order?.[line] ?? line, shape);
    appendFileSync(path, text);
  }
}
