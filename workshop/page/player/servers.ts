import { clockChangeOf } from "../../../lab/model/faults.js";
import { type KeyState, withoutDueFields } from "../../../lab/model/keys.js";
import { isAliveAt } from "../../../lab/model/marks.js";
import { INITIAL_STOCK } from "../../../lab/model/plan.js";
import { duration, listed, shortened } from "../../../lab/model/words.js";
import { faultItems } from "../../../reports/timeline/build.js";
import { readable } from "../../../reports/timeline/messages.js";
import { serverName } from "../../../reports/timeline/model.js";
import { type Recording, withShortIds } from "./recording.js";

export interface KeyView {
  name: string;
  value: string;
  /** Who wrote what it holds. A counter is nobody's. */
  owners: string;
  /** Null for a key that never expires. */
  leftMs: number | null;
}

export interface ServerView {
  name: string;
  keys: KeyView[];
  /** The faults that it is under, or has had. */
  troubles: string[];
}

/** A server's keys at a moment, each with its expiry moved to the lab's clock. */
function keysAt(node: number, { trial }: Recording, time: number): { state: KeyState; until: number }[] {
  let offset = 0;
  let keys: KeyState[] = [];
  const until = ({ expiresAt }: KeyState): number => (expiresAt ?? Infinity) - offset;
  for (const event of trial.history.events) {
    if (event.time > time) break;
    keys = keys.filter((key) => until(key) > event.time);
    if (event.type === "keys" && event.node === node) keys = event.keys;
    if (event.type === "command" && event.node === node)
      keys = [...keys.filter(({ key }) => !event.changes.some((change) => change.key === key)), ...event.changes];
    if (event.type === "fault" && event.nodes.includes(node)) offset = clockChangeOf(event.fault)?.(offset) ?? offset;
  }
  return keys
    .map((key) => withoutDueFields(key, time + offset))
    .filter((key) => key.type !== "none" && until(key) > time)
    .map((state) => ({ state, until: until(state) }));
}

export function serversAt(recording: Recording, time: number): ServerView[] {
  const { trial } = recording;
  const faults = faultItems(trial);
  return Array.from({ length: trial.lock.nodes }, (_, node) => {
    const name = serverName(node, trial.lock.nodes);
    const marks = trial.marks.filter(
      (mark) => mark.node === node && (mark.writes[0] ?? 0) <= time && isAliveAt(mark, time),
    );
    const keys = keysAt(node, recording, time).map(({ state, until }) => {
      const value = state.items.map((item) => item.filter(Boolean).join("=")).join(" ") || state.type;
      const isCounter = until === Infinity && /^\d+$/.test(value);
      return {
        name: readable(state.key),
        value: shortened(withShortIds(readable(value)), 30),
        owners: isCounter
          ? ""
          : listed([...new Set(marks.filter(({ key }) => key === state.key).map(({ writer }) => writer))]),
        leftMs: until === Infinity ? null : until - time,
      };
    });
    const troubles = faults
      .filter(({ lane }) => lane.kind === "server" && lane.name === name)
      .filter(({ item }) => ("time" in item ? item.time <= time : item.start <= time && time < item.end))
      .map(({ item }) => item.label.replace(/^server /, ""));
    return { name, troubles, keys: keys.sort((first, second) => first.name.length - second.name.length) };
  });
}

export const leftWords = ({ leftMs }: KeyView): string => (leftMs === null ? "no expiry" : duration(leftMs));

export interface StockView {
  left: number;
  sales: number;
  /** Sales that the stock has forgotten. */
  lost: number;
  highestToken: string | undefined;
}

export function stockAt({ holds, trial }: Recording, time: number): StockView {
  const writes = trial.history.events.flatMap((event) =>
    event.type === "write" && event.accepted && event.time <= time ? [event.value] : [],
  );
  const left = writes.at(-1) ?? INITIAL_STOCK;
  // The stock accepts no token below its highest, so that is the last one that it accepted.
  const token = holds.findLast(({ read }) => read?.accepted && read.time <= time)?.enter.token;
  const isOneStock = new Set(holds.map(({ call }) => call.key)).size <= 1;
  return {
    left,
    sales: writes.length,
    lost: isOneStock ? writes.length + left - INITIAL_STOCK : 0,
    highestToken: token?.toString(),
  };
}
