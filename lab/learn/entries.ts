import type { Stay, Trial } from "../checks/trial.js";
import { type KeyState, keysAt } from "../model/keys.js";
import { isOnServerAt } from "../model/marks.js";

/** What was on the servers just after one holder entered, and what its own commands had written of that. */
export interface Entry {
  there: KeyState[];
  own: { key: string; field: string; time: number }[];
}

export function entryOf({ client, start }: Stay, trial: Trial): Entry {
  const { events } = trial.history;
  const own = new Map<string, Entry["own"][number]>();
  const before = new Map<string, KeyState>();
  for (const event of events) {
    if (event.type !== "command" || event.time > start) continue;
    for (const state of event.changes) {
      const old = before.get(`${event.node} ${state.key}`);
      before.set(`${event.node} ${state.key}`, state);
      if (event.client !== client) continue;
      const isNew = ([name, value]: [string, string]): boolean =>
        !old?.items.some((item) => item[0] === name && item[1] === value);
      // A value that is the same for every holder is still written by each.
      const fields = state.items.some(isNew) ? state.items.filter(isNew) : state.items;
      for (const [field] of fields)
        own.set(JSON.stringify([state.key, field]), { key: state.key, field, time: event.time });
    }
  }
  const isThere = ({ key }: KeyState): boolean =>
    trial.marks.some((mark) => mark.key === key && isOnServerAt(mark, start));
  const there = keysAt(events, start).filter(isThere);
  const stands = ({ key, field }: Entry["own"][number]): boolean =>
    there.some((state) => state.key === key && state.items.some(([name]) => name === field));
  return { there, own: [...own.values()].filter(stands) };
}
