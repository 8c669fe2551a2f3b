import type { Excerpt, WallClock } from "../model/excerpt.js";
import type { History, HistoryEvent } from "../model/history.js";
import { overlapSpans } from "../trial/overlap-spans.js";
import type { Events } from "./events.js";
import type { Holds } from "./holds.js";
import { NS_PER_MS, type Rules } from "./options.js";
import { skewToPart } from "./overlaps.js";
import type { Origin } from "./read/clock.js";

/** The holds of one key, with the log that they are from. */
export interface KeyLog {
  holds: Holds;
  events: Events;
  rules: Rules;
  origin: Origin | undefined;
}

/** From the log's ns to the excerpt's ms. */
type ToMs = (ns: number) => number;

const NEIGHBOURS = [-2, -1, 1, 2];

/** The holds concerned, and the released ones that lie close by. One from long before would squeeze a timeline. */
export function withNeighbours(concerned: readonly number[], holds: Holds): number[] {
  const from = Math.min(...concerned.map((hold) => holds.start(hold)));
  const to = Math.max(...concerned.map((hold) => holds.end(hold)));
  const reach = 2 * (to - from);
  const isNear = (hold: number): boolean =>
    holds.release(hold) !== undefined && holds.start(hold) >= from - reach && holds.end(hold) <= to + reach;
  const neighbours = concerned
    .flatMap((hold) => NEIGHBOURS.map((step) => hold + step))
    .filter((hold) => hold >= 0 && hold < holds.size && isNear(hold));
  return [...new Set([...concerned, ...neighbours])].sort((first, second) => first - second);
}

/** By the judge's own rule. `others` are those of the violation, of which a large semaphore has too many to show. */
function provenOverlaps(
  shown: readonly number[],
  others: readonly number[],
  toMs: ToMs,
  log: KeyLog,
): Excerpt["overlaps"] {
  const { holds, events, rules } = log;
  const known = [...new Set([...shown, ...others])];
  const stayOf = (hold: number) => ({
    client: events.client(holds.acquire(hold)),
    start: toMs(events.time(holds.acquire(hold))),
    end: toMs(holds.end(hold)),
  });
  const entries = shown.flatMap((entrant) => {
    const met = known.filter((hold) => hold < entrant && skewToPart(holds, entrant, [hold]) > rules.skew);
    const last = met[rules.permits - 1];
    if (last === undefined) return [];
    // In a file with coarser times, the entrant may be logged before those that it followed.
    const start = Math.max(stayOf(entrant).start, stayOf(last).start);
    return [{ others: met.map(stayOf), entrant: { ...stayOf(entrant), start } }];
  });
  entries.sort((first, second) => first.entrant.start - second.entrant.start);
  return overlapSpans(entries, rules.permits);
}

function runsLeftOut(shown: readonly number[], toMs: ToMs, { holds, events }: KeyLog): Excerpt["leftOut"] {
  return [...shown, holds.size].flatMap((next, index) => {
    const first = (shown[index - 1] ?? -1) + 1;
    if (first === next) return [];
    let end = -Infinity;
    for (let hold = first; hold < next; hold++) end = Math.max(end, holds.end(hold));
    return [{ start: toMs(events.time(holds.acquire(first))), end: toMs(end), holds: next - first }];
  });
}

/** `--time-unit` makes any number a time from 1970, but one outside these years is a counter. */
function clockAt(ns: number, origin: Origin | undefined): WallClock | undefined {
  if (!origin || origin.kind === "counter" || origin.seconds < 0.9e9 || origin.seconds >= 5e9) return undefined;
  const seconds = Math.floor(ns / 1e9);
  return { seconds: origin.seconds + seconds, ns: ns - seconds * 1e9, isUtc: origin.kind === "absolute" };
}

/** A few holds as a history, which counts from `zero` ns. */
export function excerptOf(shown: readonly number[], others: readonly number[], zero: number, log: KeyLog): History {
  const { holds, events, rules } = log;
  const toMs: ToMs = (ns) => (ns - zero) / NS_PER_MS;
  const msOf = (row: number): number => toMs(events.time(row));
  const told = shown.flatMap((hold, call): HistoryEvent[] => {
    const [acquire, release] = [holds.acquire(hold), holds.release(hold)];
    const entry = { time: msOf(acquire), client: events.client(acquire), call };
    const token = events.token(acquire);
    const entering: HistoryEvent[] = [
      { type: "call", ...entry, key: events.key(acquire) },
      { type: "enter", ...entry, signs: false, token: typeof token === "bigint" ? String(token) : token },
    ];
    if (release === undefined) return entering;
    const exit = { ...entry, time: msOf(release) };
    return [...entering, { type: "exit", ...exit, how: "done" }, { type: "return", ...exit }];
  });
  told.sort((first, second) => first.time - second.time);
  const names = new Set(shown.map((hold) => events.client(holds.acquire(hold))));
  const clients = [...names].map((name) => ({ name, tasks: [] }));
  return {
    format: 1,
    engine: "log",
    plan: { seed: 0, ttlMs: (rules.ttl ?? 0) / NS_PER_MS, waitMs: 0, clients, faults: [] },
    roundTripMs: 0,
    events: told,
    endTime: told.at(-1)?.time ?? 0,
    excerpt: {
      key: events.key(holds.acquire(0)),
      places: shown.map((hold) => {
        const release = holds.release(hold);
        return {
          acquired: events.place(holds.acquire(hold)),
          ...(release !== undefined && { released: events.place(release) }),
        };
      }),
      overlaps: provenOverlaps(shown, others, toMs, log),
      skewMs: rules.skew / NS_PER_MS,
      leftOut: runsLeftOut(shown, toMs, log),
      clock: clockAt(zero, log.origin),
    },
  };
}
