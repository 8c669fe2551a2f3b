import type { Database } from "../database.js";
import type { KeyEvent } from "../notifications.js";
import { SYNTAX_ERROR } from "../refusal.js";
import type { Args } from "./command.js";

/** The words from `start` on, two at a time. */
export function pairsFrom(args: readonly string[], start: number): [string, string][] {
  const pairs: [string, string][] = [];
  for (let at = start; at + 1 < args.length; at += 2) pairs.push([args[at] ?? "", args[at + 1] ?? ""]);
  return pairs;
}

/** The same for options that each take a value. One with none is refused only when its turn comes. */
export function* optionsFrom(args: readonly string[], start: number): Generator<[name: string, value: string]> {
  for (const [name, value] of pairsFrom(args, start)) yield [name.toUpperCase(), value];
  if ((args.length - start) % 2 === 1) throw SYNTAX_ERROR;
}

/** The keys of a command that says at `at` how many it has. A count that cannot be right gives none. */
export function countedKeys(at: number, step = 1): (args: Args) => string[] {
  return (args) => {
    const words = Number.parseInt(args[at] ?? "", 10) * step;
    const rest = args.slice(at + 1);
    return words > 0 && words - step < rest.length ? rest.slice(0, words).filter((_, index) => index % step === 0) : [];
  };
}

export function countWhere<T>(items: readonly T[], test: (item: T) => boolean): number {
  return items.filter(test).length;
}

/** Takes fields out of a hash or members out of a set, and answers how many were there. */
export function removeFrom(
  db: Database,
  key: string,
  type: "hash" | "set" | "zset",
  names: readonly string[],
  event: KeyEvent,
): number {
  const collection = db.read(key, type);
  const removed = countWhere(names, (name) => collection?.delete(name) ?? false);
  if (removed > 0) db.modified(key, event);
  return removed;
}
