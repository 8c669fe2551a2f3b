import type { Stay, Trial } from "../checks/trial.js";
import { type KeyState, keysAt } from "../model/keys.js";
import type { Learned, Part } from "../model/learned.js";
import { isOnServerAt, type Mark } from "../model/marks.js";
import { bestMatch, hasId, matchAmong, type Pattern, patternWords } from "../model/patterns.js";
import type { Exclusion } from "./exclusion.js";
import type { Subject } from "./experiment.js";
import { distinct, patternsOf, widest } from "./names.js";

type Keys = Pick<Learned, "keys" | "parts" | "beside" | "eachSuffices">;

/** What was on the servers just after one holder entered, and what its own commands had written of that. */
interface Entry {
  there: KeyState[];
  own: { key: string; field: string; time: number }[];
}

function entryOf({ client, start }: Stay, trial: Trial): Entry {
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

const statesIn = ({ history }: Trial): KeyState[] =>
  history.events.flatMap((event) => (event.type === "command" ? event.changes : []));

async function those<Item>(items: readonly Item[], test: (item: Item) => Promise<boolean>): Promise<Item[]> {
  const passed = await Promise.all(items.map(test));
  return items.filter((_, index) => passed[index]);
}

const without = (all: readonly Pattern[], some: readonly Pattern[]): Pattern[] =>
  all.filter((one) => !some.includes(one));

/** The names that fit none of the patterns, as patterns of their own. */
const unmatched = (names: readonly string[], patterns: readonly Pattern[]): Pattern[] =>
  distinct(names.filter((name) => !bestMatch(name, patterns)).map((name) => [name]));

/** Finds which of a holder's writes keep others out, by taking them away. */
export async function findParts(subject: Subject, turns: Trial, exclusion: Exclusion): Promise<Keys> {
  const { control, admits } = exclusion;
  const entries = [turns, control].flatMap((trial) => trial.stays.map((stay) => entryOf(stay, trial)));
  const candidates = patternsOf(
    entries.map(({ own, there }) => ({ own: own.map(({ key }) => key), there: there.map(({ key }) => key) })),
  );
  const opensWithout = (keys: Pattern[]): Promise<boolean> => admits({ keys, others: without(candidates, keys) });
  let found = await those(candidates, (key) => opensWithout([key]));
  const eachSuffices = found.length === 0 && candidates.length > 1 && (await opensWithout(candidates));
  if (eachSuffices) found = await those(candidates, async (key) => !(await opensWithout(without(candidates, [key]))));

  const written = [turns, control].flatMap(statesIn);
  const beside = [
    ...without(candidates, found),
    ...unmatched(
      written.map(({ key }) => key),
      candidates,
    ),
  ];
  const keys = widest(found);
  const parts = await Promise.all(
    keys.map((key) => {
      const isOf = (name: string): boolean =>
        matchAmong(name, [key], [...without(keys, [key]), ...beside]) !== undefined;
      const ofKey = entries.map(({ own, there }) => ({
        own: own.filter((one) => isOf(one.key)),
        there: there.filter((state) => isOf(state.key)),
      }));
      const opensWithoutField = (name: Pattern, others: Pattern[]): Promise<boolean> =>
        admits({ keys: [key], others: beside, field: { name, others } });
      const states = written.filter((state) => isOf(state.key) && state.type !== "none");
      const canTakeFields = subject.lock.service === "redis" && !eachSuffices && states[0]?.type === "hash";
      return partOf(key, ofKey, states, sharedFields(control, isOf), canTakeFields ? opensWithoutField : undefined);
    }),
  );
  return { keys: keys.map(patternWords), parts: parts.flat(), beside, eachSuffices };
}

/** The fields that others wrote over while their holder kept the rival out. Like a count of holders, they are nobody's. */
function sharedFields({ marks }: Trial, isOf: (key: string) => boolean): string[] {
  const isOverwritten = ({ writer, end, tampering }: Mark): boolean =>
    tampering.length > 0 || (end?.by === "command" && end.replaced && end.command.client !== writer);
  return marks.filter((mark) => isOf(mark.key) && isOverwritten(mark)).map(({ field }) => field);
}

async function partOf(
  key: Pattern,
  entries: Entry[],
  states: KeyState[],
  shared: string[],
  opensWithout: ((field: Pattern, others: Pattern[]) => Promise<boolean>) | undefined,
): Promise<Part[]> {
  if (states.every(({ type }) => type === "string")) return shared.length > 0 ? [] : [{ key }];
  const samples = entries.map(({ own, there }) => ({
    own: own.map(({ field }) => field),
    there: there.flatMap(({ items }) => items.map(([name]) => name)),
  }));
  const held = patternsOf(samples.filter(({ own }) => own.length > 0));
  const names = states.flatMap(({ items }) => items.map(([name]) => name));
  const all = [...held, ...unmatched(names, held)];
  const needed =
    opensWithout && all.length > 1 ? await those(held, (field) => opensWithout(field, without(all, [field]))) : [];
  const patternOf = (name: string): Pattern | undefined => all[bestMatch(name, all)?.index ?? -1];
  const isShared = (field: Pattern): boolean => shared.some((name) => patternOf(name) === field);
  // What is written in one step with an owner, such as its deadline, is part of the same record.
  const own = entries.flatMap((entry) =>
    entry.own.map(({ field, time }) => ({ field: patternOf(field), time, entry })),
  );
  const grants = own.filter(({ field }) => field && needed.includes(field));
  const isGranted = (field: Pattern): boolean =>
    own.some(
      (one) => one.field === field && grants.some(({ time, entry }) => time === one.time && entry === one.entry),
    );
  const owned = held.filter((field) => (needed.length === 0 || isGranted(field)) && !isShared(field));
  if (needed.length > 0 && needed.every(isShared)) return [];
  // Beside a field for each holder, one with a fixed name says nothing of who holds the lock.
  const fields = owned.some(hasId) ? owned.filter(hasId) : owned;
  const otherFields = without(all, fields).filter(
    (field) => !(needed.includes(field) && bestMatch(field.join(""), fields)),
  );
  return fields.length > 0 ? [{ key, fields, otherFields }] : [];
}
