import { OK, type Reply } from "../../resp.js";
import type { Database } from "../database.js";
import { matchesGlob } from "../glob.js";
import { parseInteger } from "../numbers.js";
import { NO_SUCH_KEY, Refusal, SYNTAX_ERROR } from "../refusal.js";
import type { ServerState } from "../state.js";
import { type Args, type CommandGroup, type Context, command, writeCommand } from "./command.js";
import { countWhere, optionsFrom } from "./operands.js";

function keysMatching(db: Database, pattern: string): string[] {
  return db.liveKeys().filter((key) => pattern === "*" || matchesGlob(pattern, key));
}

/** COUNT is only a hint, so the first call returns everything. */
function scan({ db }: Context, args: Args): Reply {
  if (!/^(?:[+-]?\d+)?$/.test(args[1])) throw new Refusal("ERR invalid cursor");
  let pattern = "*";
  let type: string | undefined;
  for (const [option, value] of optionsFrom(args, 2)) {
    if (option === "MATCH") pattern = value;
    else if (option === "TYPE") type = value.toLowerCase();
    else if (option !== "COUNT" || parseInteger(value) < 1) throw SYNTAX_ERROR;
  }
  return ["0", keysMatching(db, pattern).filter((key) => type === undefined || db.find(key)?.type === type)];
}

function rename(db: Database, [, from, to]: Args, overwrite: boolean): boolean {
  const entry = db.find(from);
  if (entry === undefined) throw NO_SUCH_KEY;
  if (from === to || (!overwrite && db.find(to) !== undefined)) return false;
  db.delete(to, null);
  db.delete(from, null);
  db.entries.set(to, entry);
  db.notify(to, "new");
  db.notify(from, "rename_from");
  db.modified(to, "rename_to");
  return true;
}

function flush({ replication }: ServerState, databases: Iterable<Database>, args: Args): Reply {
  if (args.length > 2 || !/^A?SYNC$/i.test(args.at(1) ?? "SYNC")) throw SYNTAX_ERROR;
  for (const database of databases) database.clear();
  replication.propagate();
  return OK;
}

const deleteKeys = writeCommand(-2, ({ db }, args) => countWhere(args.slice(1), (key) => db.delete(key)));
const countKeys = command(-2, ({ db }, args) => countWhere(args.slice(1), (key) => db.find(key) !== undefined));

export const keyCommands: CommandGroup = {
  del: deleteKeys,
  unlink: deleteKeys,
  exists: countKeys,
  touch: countKeys,
  type: command(2, ({ db }, args) => ({ kind: "status", text: db.find(args[1])?.type ?? "none" })),
  rename: writeCommand(3, ({ db }, args) => {
    rename(db, args, true);
    return OK;
  }),
  renamenx: writeCommand(3, ({ db }, args) => Number(rename(db, args, false))),
  keys: command(2, ({ db }, args) => keysMatching(db, args[1])),
  scan: command(-2, scan),
  dbsize: command(1, ({ db, server }) => (server.isReplica ? db.entries.size : db.liveKeys().length)),
  flushdb: writeCommand(-1, ({ server, db }, args) => flush(server, [db], args)),
  flushall: writeCommand(-1, ({ server }, args) => flush(server, server.databases.values(), args)),
};
