import { faultClause } from "../../lab/explain/fault-words.js";
import { clientOf } from "../../lab/model/faults.js";
import type { History } from "../../lab/model/history.js";
import { capitalised, duration } from "../../lab/model/words.js";
import { holdsOf } from "../../lab/trial/claims.js";
import type { Span } from "../../lab/trial/spans.js";
import { type Guarantees, Trial } from "../../lab/trial/trial.js";
import { crashMoments, insideBars, onClient, overlapsOf, stallBars, waitBars, workMoments } from "./clients.js";
import { messagesOf } from "./messages.js";
import type { Bar, Lane, Moment, Placed, Timeline } from "./model.js";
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

function lanesOf(items: readonly Placed<Bar | Moment | undefined>[]): Lane[] {
  const lanes = new Map<string, Lane>();
  for (const { lane: place, item } of items) {
    const id = `${place.kind} ${place.name}`;
    const lane = lanes.get(id) ?? { ...place, bars: [], moments: [] };
    lanes.set(id, lane);
    if (item && "time" in item) lane.moments.push(item);
    else if (item) lane.bars.push(item);
  }
  return [...lanes].sort(([first], [second]) => (first < second ? -1 : 1)).map(([, lane]) => lane);
}

/** What a history looks like. Of a long one it keeps what lies nearest to the times in `focus`. */
export function timelineOf(history: History, lock: Guarantees, focus: readonly number[] = [0]): Timeline {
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
  const shift = (time: number): number => Math.round((time - origin) * 1000) / 1000;
  const shifted = <Item extends Timed>(item: Item): Item =>
    "time" in item ? { ...item, time: shift(item.time) } : { ...item, start: shift(item.start), end: shift(item.end) };

  const everything = [
    ...faultItems(trial),
    ...stallBars(trial),
    ...crashMoments(trial),
    ...waitBars(trial),
    ...insideBars(trial, holds),
    ...workMoments(holds),
    ...markItems(trial, holds),
  ];
  const items = nearest(everything, MAX_ITEMS, ({ item }) => item);
  const messages = nearest(messagesOf(trial), MAX_MESSAGES, (message) => message).map(({ repeats, ...message }) => ({
    ...shifted(message),
    ...(repeats && { repeats: { ...repeats, until: shift(repeats.until) } }),
  }));
  const ends = messages.flatMap(({ client, server }): Placed<undefined>[] => [
    onClient(client, undefined),
    { lane: { kind: "server", name: server }, item: undefined },
  ]);
  return {
    origin,
    end: shift(history.endTime),
    lanes: lanesOf([...items.map(({ lane, item }) => ({ lane, item: shifted(item) })), ...ends]),
    overlaps: nearest(overlapsOf(trial, holds), MAX_OVERLAPS, (overlap) => overlap).map(shifted),
    messages,
    omitted,
  };
}
