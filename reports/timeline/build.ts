import { faultClause } from "../../lab/explain/fault-words.js";
import { clientOf } from "../../lab/model/faults.js";
import type { History } from "../../lab/model/history.js";
import { capitalised, count, duration, toMicroseconds } from "../../lab/model/words.js";
import { holdsOf } from "../../lab/trial/claims.js";
import type { Span } from "../../lab/trial/spans.js";
import { type Guarantees, Trial } from "../../lab/trial/trial.js";
import { crashMoments, insideBars, onClient, overlapsOf, stallBars, waitBars, workMoments } from "./clients.js";
import { excerptTimeline } from "./excerpt.js";
import { lanesOf } from "./lanes.js";
import { messagesOf } from "./messages.js";
import type { Bar, Moment, Placed, Timeline } from "./model.js";
import { markItems, onServer } from "./servers.js";

const MAX_ITEMS = 400;
const MAX_MESSAGES = 400;
const MAX_OVERLAPS = 50;

type Timed = Span | { time: number };
const spanOf = (item: Timed): Span => ("time" in item ? { start: item.time, end: item.time } : item);

export function faultItems(trial: Trial): Placed<Bar | Moment>[] {
  return trial.faults.flatMap((span) => {
    const { fault, nodes, start, end } = span;
    const clause = faultClause(span, trial.lock.nodes);
    const client = clientOf(fault);
    const detail = client === undefined ? capitalised(clause) : clause;
    const label = fault.kind.replaceAll("-", " ");
    const item: Bar | Moment =
      end > start
        ? {
            kind: fault.kind === "pause" ? "pause" : "fault",
            start,
            end,
            label: `${label}, ${duration(end - start)}`,
            detail,
          }
        : { kind: "strike", time: start, label, detail };
    return client === undefined ? nodes.map((node) => onServer(node, trial, item)) : [onClient(client, item)];
  });
}

/** What a history looks like. Of a long one it keeps what lies nearest to the times in `focus`. */
export function timelineOf(history: History, lock: Guarantees, focus: readonly number[] = [0]): Timeline {
  if (history.excerpt) return excerptTimeline(history, history.excerpt);
  const trial = new Trial(history, lock);
  const holds = holdsOf(trial);
  const { origin } = trial;
  let omitted = 0;

  const nearest = <Item>(items: Item[], limit: number, when: (item: Item) => Timed): Item[] => {
    if (items.length <= limit) return items;
    omitted += items.length - limit;
    const ranked = items.map((item) => {
      const { start, end } = spanOf(when(item));
      return { item, distance: Math.min(...focus.map((time) => Math.max(start - time, time - end, 0))) };
    });
    ranked.sort((first, second) => first.distance - second.distance);
    const kept = new Set(ranked.slice(0, limit).map(({ item }) => item));
    return items.filter((item) => kept.has(item));
  };
  const shift = (time: number): number => toMicroseconds(time - origin);
  const shifted = <Item extends Timed>(item: Item): Item =>
    "time" in item ? { ...item, time: shift(item.time) } : { ...item, start: shift(item.start), end: shift(item.end) };

  const effects = [
    ...stallBars(trial),
    ...crashMoments(trial),
    ...waitBars(trial),
    ...insideBars(trial, holds),
    ...workMoments(holds),
    ...markItems(trial, holds),
  ];
  // Faults have a limit of their own, so that a crowd of holds cannot push out the cause.
  const items = [faultItems(trial), effects].flatMap((some) => nearest(some, MAX_ITEMS, ({ item }) => item));
  const messages = nearest(messagesOf(trial), MAX_MESSAGES, (message) => message).map(({ repeats, ...message }) => ({
    ...shifted(message),
    ...(repeats && { repeats: { ...repeats, until: shift(repeats.until) } }),
  }));
  const ends = messages.flatMap(({ client, server }): Placed<undefined>[] => [
    onClient(client, undefined),
    { lane: { kind: "server", name: server }, item: undefined },
  ]);
  const overlaps = nearest(overlapsOf(trial, holds), MAX_OVERLAPS, (overlap) => overlap).map(shifted);
  return {
    origin,
    end: shift(history.endTime),
    lanes: lanesOf([...items.map(({ lane, item }) => ({ lane, item: shifted(item) })), ...ends]),
    overlaps,
    messages,
    notes:
      omitted > 0
        ? [`This history is long. The picture leaves out ${count(omitted, "item")}, furthest from the finding.`]
        : [],
  };
}
