import { exists, hasFlag } from "@ioredis/commands";
import { Refusal, Unsupported, wrongArity } from "../refusal.js";
import type { Args, RedisCommand } from "./command.js";
import { configCommands } from "./config.js";
import { connectionCommands } from "./connection.js";
import { expiryCommands } from "./expiry.js";
import { functionCommands } from "./functions.js";
import { hashExpiryCommands } from "./hash-expiry.js";
import { hashCommands } from "./hashes.js";
import { keyCommands } from "./keys.js";
import { listCommands } from "./lists.js";
import { pubSubCommands } from "./pub-sub.js";
import { scriptCommands } from "./scripts.js";
import { serverCommands } from "./server.js";
import { setCommands } from "./sets.js";
import { sortedSetRangeCommands } from "./sorted-set-ranges.js";
import { sortedSetCommands } from "./sorted-sets.js";
import { streamGroupCommands } from "./stream-groups.js";
import { streamReadCommands } from "./stream-reads.js";
import { streamCommands } from "./streams.js";
import { stringCommands } from "./strings.js";
import { transactionCommands } from "./transactions.js";
import { waitCommands } from "./wait.js";

const isFlagged = (name: string, flag: string) => exists(name) && hasFlag(name, flag);

export const COMMANDS: readonly RedisCommand[] = Object.entries({
  ...configCommands,
  ...connectionCommands,
  ...expiryCommands,
  ...functionCommands(findCommand),
  ...hashCommands,
  ...hashExpiryCommands,
  ...keyCommands,
  ...listCommands,
  ...pubSubCommands,
  ...scriptCommands(findCommand),
  ...serverCommands,
  ...setCommands,
  ...sortedSetCommands,
  ...sortedSetRangeCommands,
  ...streamCommands,
  ...streamGroupCommands,
  ...streamReadCommands,
  ...stringCommands,
  ...transactionCommands(findCommand),
  ...waitCommands,
}).map(([name, definition]) => ({
  name,
  denyOom: isFlagged(name, "denyoom"),
  whileLoading: isFlagged(name, "loading"),
  keys: undefined,
  scriptFlags: undefined,
  ...definition,
}));

// Both usual spellings are listed, to spare the hot path a change of case.
const BY_NAME = new Map<string, RedisCommand>();
const SUBCOMMANDS = new Map<string, RedisCommand>();
for (const command of COMMANDS) {
  if (command.name.includes("|")) SUBCOMMANDS.set(command.name, command);
  else BY_NAME.set(command.name, command).set(command.name.toUpperCase(), command);
}

/** For each command with subcommands, those that Redis has and the model lacks. */
const LACKING_SUBCOMMANDS = new Map([
  [
    "client",
    "caching getredir help info kill list no-evict no-touch pause reply tracking trackinginfo unblock unpause",
  ],
  ["config", "help resetstat rewrite"],
  ["function", "dump help kill restore stats"],
  ["xgroup", "help"],
  ["script", "debug help kill"],
  ["pubsub", "help"],
]);

/** Throws the refusal for a command that is unknown, or has the wrong number of arguments. */
export function findCommand(args: Args): RedisCommand {
  const [name = ""] = args;
  const command = BY_NAME.get(name) ?? BY_NAME.get(name.toLowerCase()) ?? findSubcommand(name.toLowerCase(), args);
  if (command.arity > 0 ? args.length !== command.arity : args.length < -command.arity) throw wrongArity(command.name);
  return command;
}

function findSubcommand(name: string, args: Args): RedisCommand {
  const lacking = LACKING_SUBCOMMANDS.get(name);
  // Even a name that Redis doesn't know is a lack: a later version or a module may know it.
  if (lacking === undefined) throw new Unsupported(name.toUpperCase());
  if (args.length < 2) throw wrongArity(name);
  const subcommand = args[1].toLowerCase();
  const fullName = `${name}|${subcommand}`;
  const command = SUBCOMMANDS.get(fullName);
  if (command !== undefined) return command;
  if (lacking.split(" ").includes(subcommand)) throw new Unsupported(`${name} ${subcommand}`.toUpperCase());
  throw new Refusal(`ERR unknown subcommand '${args[1].slice(0, 128)}'. Try ${name.toUpperCase()} HELP.`);
}
