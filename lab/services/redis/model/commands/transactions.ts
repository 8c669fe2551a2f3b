import { NULL_ARRAY, OK, type Reply } from "../../resp.js";
import type { Outcome } from "../contract.js";
import { Refusal } from "../refusal.js";
import { type Args, type Context, command, type Family } from "./command.js";

/** For commands that run where they can neither block nor subscribe. */
export function immediate(outcome: Outcome): Reply {
  if (typeof outcome === "symbol") throw new Error(`A command in a script or a transaction was ${outcome.description}`);
  return outcome;
}

function multi({ client }: Context): Reply {
  if (client.inTransaction) throw new Refusal("ERR MULTI calls can not be nested");
  client.transaction = { queue: [], doomed: false };
  return OK;
}

function exec({ client, server }: Context): Reply {
  const { transaction, watchBroken } = client;
  if (transaction === undefined) throw new Refusal("ERR EXEC without MULTI");
  client.transaction = undefined;
  const watched = client.unwatch();
  if (transaction.doomed) throw new Refusal("EXECABORT Transaction discarded because of previous errors.");
  // WATCH reaps what is already due, so a key that is stored but due has expired since.
  const expired = watched.some(({ database, key }) => database.entries.get(key) !== database.peek(key, server.now));
  if (watchBroken || expired) return NULL_ARRAY;
  client.mayBlock = false;
  const replies = transaction.queue.map((queued) => immediate(client.run(queued.command, queued.args)));
  client.mayBlock = true;
  return replies;
}

function discard({ client }: Context): Reply {
  if (!client.inTransaction) throw new Refusal("ERR DISCARD without MULTI");
  client.discardTransaction();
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

function unwatch({ client }: Context): Reply {
  client.unwatch();
  return OK;
}

const control = { noScript: true, inMulti: "runs" } as const;

export const transactionCommands: Family = {
  multi: command(1, multi, control),
  exec: command(1, exec, control),
  discard: command(1, discard, control),
  watch: command(-2, watch, control),
  unwatch: command(1, unwatch, { noScript: true }),
};
