import type { RedisClient } from "../client.js";
import type { CommandResult } from "../contract.js";
import type { Database } from "../database.js";
import { replyToRefusal } from "../refusal.js";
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

export interface Invocation {
  readonly command: RedisCommand;
  readonly args: Args;
}
