import { NULL_ARRAY, OK, type Reply } from "../../resp.js";
import type { CommandResult } from "../contract.js";
import { Refusal } from "../refusal.js";
import { type Args, type CommandGroup, type Context, command, type FindCommand, runCommand } from "./command.js";

/** For commands that run where they can neither block nor subscribe. */
export function immediate(outcome: CommandResult): Reply {
  if (typeof outcome === "symbol") throw new Error(`A command in a script or a transaction was ${outcome.description}`);
  return outcome;
}

function multi({ client }: Context): Reply {
  if (client.inTransaction) throw new Refusal("ERR MULTI calls can not be nested");
  client.transaction = { queue: [], doomed: false };
  return OK;
}

function exec(context: Context, findCommand: FindCommand): Reply {
  const { client, server } = context;
  const { transaction, watchBroken } = client;
  if (transaction === undefined) throw new Refusal("ERR EXEC without MULTI");
  client.transaction = undefined;
  const watched = server.unwatch(client);
  if (transaction.doomed) throw new Refusal("EXECABORT Transaction discarded because of previous errors.");
  // WATCH reaps what is already due, so a key that is stored but due has expired since.
  const expired = watched.some(({ database, key }) => database.entries.get(key) !== database.peek(key, server.now));
  if (watchBroken || expired) return NULL_ARRAY;
  context.mayBlock = false;
  const replies = (transaction.queue as Args[]).map((args) => immediate(runCommand(context, findCommand(args), args)));
  context.mayBlock = true;
  return replies;
}

function discard({ client, server }: Context): Reply {
  if (!client.inTransaction) throw new Refusal("ERR DISCARD without MULTI");
  server.discardTransaction(client);
  return OK;
}

function watch({ client, server, db }: Context, args: Args): Reply {
  if (client.inTransaction) throw new Refusal("ERR WATCH inside MULTI is not allowed");
  for (const key of args.slice(1)) {
    db.find(key);
    client.watched.add(db, key);
  }
  server.watchers.add(client);
  return OK;
}

function unwatch({ client, server }: Context): Reply {
  server.unwatch(client);
  return OK;
}

const control = { noScript: true, inMulti: "runs" } as const;

export const transactionCommands = (findCommand: FindCommand): CommandGroup => ({
  multi: command(1, multi, control),
  exec: command(1, (context) => exec(context, findCommand), control),
  discard: command(1, discard, control),
  watch: command(-2, watch, control),
  unwatch: command(1, unwatch, { noScript: true }),
});
