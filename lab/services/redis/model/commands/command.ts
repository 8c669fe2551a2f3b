import type { RedisClient } from "../client.js";
import type { CommandResult } from "../contract.js";
import type { Database } from "../database.js";
import type { KeyEvent } from "../notifications.js";
import { replyToRefusal, SYNTAX_ERROR } from "../refusal.js";
import type { ServerState } from "../state.js";

/** A command's words, its name first. The arity check vouches for the positions that a command requires. */
export type Args = [string, string, string, string, string, ...string[]];

/** Where a command runs. A script has its own, so that its SELECT and `setresp` don't reach the connection. */
export interface Context {
  readonly server: ServerState;
  readonly client: RedisClient;
  db: Database;
  protocol: 2 | 3;
  /** False in a script or a transaction. */
  mayBlock: boolean;
  /** What WAIT waits for: the replication offset after this connection's own last write. */
  readonly offsetWritten: number;
}

export type Handler = (context: Context, args: Args) => CommandResult;

export interface Definition {
  /** As in Redis: the number of words with the name, or its negative for "at least". */
  readonly arity: number;
  readonly run: Handler;
  readonly writes: boolean;
  readonly noScript: boolean;
  readonly whileSubscribed: boolean;
  readonly inMulti: "queues" | "runs" | "lacking";
  /** These three are given only where `@ioredis/commands` doesn't have the answer. */
  readonly denyOom?: boolean;
  readonly whileLoading?: boolean;
  readonly keys?: ((args: Args) => string[]) | undefined;
  /** The flags that the script or function which it would run declares, if it does. */
  readonly scriptFlags?: ((server: ServerState, args: Args) => readonly string[] | undefined) | undefined;
}

export interface RedisCommand extends Definition {
  /** In lower case. A subcommand is named like `client|id`. */
  readonly name: string;
  readonly denyOom: boolean;
  readonly whileLoading: boolean;
}

export type FindCommand = (args: Args) => RedisCommand;

export type CommandGroup = Record<string, Definition>;

type Traits = Partial<Omit<Definition, "arity" | "run">>;

export function command(arity: number, run: Handler, traits: Traits = {}): Definition {
  return { arity, run, writes: false, noScript: false, whileSubscribed: false, inMulti: "queues", ...traits };
}

export function writeCommand(arity: number, run: Handler, traits: Traits = {}): Definition {
  return command(arity, run, { writes: true, ...traits });
}

export function runCommand(context: Context, command: RedisCommand, args: Args): CommandResult {
  try {
    return command.run(context, args);
  } catch (thrown) {
    return replyToRefusal(thrown, context.server.host);
  }
}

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

export interface Invocation {
  readonly command: RedisCommand;
  readonly args: Args;
}
