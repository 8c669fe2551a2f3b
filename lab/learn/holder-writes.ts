import { keysAt } from "../model/history.js";
import type { KeyState } from "../model/keys.js";
import { isOnServerAt } from "../model/marks.js";
import type { Stay, Trial } from "../trial/trial.js";

interface Write {
  key: string;
  field: string;
  time: number;
}

/** What one holder wrote on the servers. */
export interface HolderWrites {
  /** What was there as it entered, and what its own commands had written of that. */
  there: KeyState[];
  own: Write[];
  /** The fields that it changed or deleted after its work, in keys that stayed. */
  released: Write[];
}

/** The fields that each of a client's commands changed. */
function writesOf(client: string, { commands }: Trial): Write[] {
  const before = new Map<string, KeyState>();
  return commands.flatMap(({ time, node, client: writer, changes }) =>
    changes.flatMap((state) => {
      const old = new Map(before.get(`${node} ${state.key}`)?.items);
      before.set(`${node} ${state.key}`, state);
      if (writer !== client || state.type === "none") return [];
      const now = new Map(state.items);
      const changed = [...new Set([...now.keys(), ...old.keys()])].filter((field) => now.get(field) !== old.get(field));
      // A value that is the same for every holder is still written by each.
      return (changed.some((field) => now.has(field)) ? changed : [...changed, ...now.keys()]).map((field) => ({
        key: state.key,
        field,
        time,
      }));
    }),
  );
}

export function holderWritesOf({ client, start, end }: Stay, trial: Trial): HolderWrites {
  const isThere = ({ key }: KeyState): boolean =>
    trial.marks.some((mark) => mark.key === key && isOnServerAt(mark, start));
  const there = keysAt(trial.history.events, start).filter(isThere);
  const stands = ({ key, field }: Write): boolean =>
    there.some((state) => state.key === key && state.items.some(([name]) => name === field));
  const writes = writesOf(client, trial);
  const own = writes.filter((write) => write.time <= start && stands(write));
  return { there, own, released: writes.filter(({ time }) => time >= end) };
}
