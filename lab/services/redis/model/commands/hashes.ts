import { integerReply, OK } from "../../resp.js";
import type { Database } from "../database.js";
import type { KeyEvent } from "../notifications.js";
import { addDecimals, addLongs, parseDouble, parseLong } from "../numbers.js";
import { wrongArity } from "../refusal.js";
import { type Args, type CommandGroup, command, writeCommand } from "./command.js";
import { pairsFrom, removeFrom } from "./operands.js";

const NO_FIELDS: ReadonlyMap<string, string> = new Map();

const readHash = (db: Database, key: string) => db.read(key, "hash") ?? NO_FIELDS;

function setField(db: Database, key: string, field: string, value: string, event: KeyEvent): void {
  db.open(key, "hash").set(field, value);
  db.modified(key, event);
}

/** Answers how many of the fields are new. */
function setFields(db: Database, args: Args): number {
  if (args.length % 2 === 1) throw wrongArity(args[0].toLowerCase());
  const hash = db.open(args[1], "hash");
  const sizeBefore = hash.size;
  for (const [field, value] of pairsFrom(args, 2)) {
    hash.set(field, value);
    hash.expiries?.delete(field);
  }
  db.modified(args[1], "hset");
  return hash.size - sizeBefore;
}

export const hashCommands: CommandGroup = {
  hset: writeCommand(-4, ({ db }, args) => setFields(db, args)),
  hmset: writeCommand(-4, ({ db }, args) => {
    setFields(db, args);
    return OK;
  }),
  hsetnx: writeCommand(4, ({ db }, [, key, field, value]) => {
    if (readHash(db, key).has(field)) return 0;
    setField(db, key, field, value, "hset");
    return 1;
  }),
  hincrby: writeCommand(4, ({ db }, [, key, field, text]) => {
    const amount = parseLong(text);
    const sum = addLongs(parseLong(readHash(db, key).get(field) ?? "0", "ERR hash value is not an integer"), amount);
    setField(db, key, field, String(sum), "hincrby");
    return integerReply(sum);
  }),
  hincrbyfloat: writeCommand(4, ({ db }, [, key, field, amount]) => {
    // A bad increment is reported before a wrong type.
    parseDouble(amount);
    const sum = addDecimals(readHash(db, key).get(field) ?? "0", amount, "ERR hash value is not a float");
    setField(db, key, field, sum, "hincrbyfloat");
    return sum;
  }),
  hdel: writeCommand(-3, ({ db }, args) => removeFrom(db, args[1], "hash", args.slice(2), "hdel")),
  hget: command(3, ({ db }, args) => readHash(db, args[1]).get(args[2]) ?? null),
  hmget: command(-3, ({ db }, [, key, ...fields]) => fields.map((field) => readHash(db, key).get(field) ?? null)),
  hexists: command(3, ({ db }, args) => Number(readHash(db, args[1]).has(args[2]))),
  hstrlen: command(3, ({ db }, args) => readHash(db, args[1]).get(args[2])?.length ?? 0),
  hlen: command(2, ({ db }, args) => readHash(db, args[1]).size),
  hkeys: command(2, ({ db }, args) => [...readHash(db, args[1]).keys()]),
  hvals: command(2, ({ db }, args) => [...readHash(db, args[1]).values()]),
  hgetall: command(2, ({ db }, args) => ({ kind: "map", items: [...readHash(db, args[1])].flat() })),
};
