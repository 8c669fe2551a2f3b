import { integerReply, OK, type Reply } from "../../resp.js";
import type { Database } from "../database.js";
import { DIGEST_LENGTH, digestOf } from "../digest.js";
import type { KeyEvent } from "../notifications.js";
import { addDecimals, addLongs, LONG_MIN, parseCount, parseLong } from "../numbers.js";
import { Refusal, SYNTAX_ERROR, Unsupported, wrongArity } from "../refusal.js";
import { type Args, type CommandGroup, type Context, command, type Definition, writeCommand } from "./command.js";
import { type ExpiryUnit, isUnit, parsePositiveDeadline, persist } from "./expiry.js";
import { countedKeys, pairsFrom } from "./operands.js";

interface Options {
  /** NX, XX, or one of the comparisons. */
  condition: string | undefined;
  compared: string;
  get: boolean;
  /** PERSIST belongs to GETEX, and KEEPTTL to the others. */
  expiry: ExpiryUnit | "KEEPTTL" | "PERSIST" | undefined;
  time: string;
}

const isComparison = (word: string | undefined): word is string => word !== undefined && /^IFD?(?:EQ|NE)$/.test(word);

function parseOptions(args: Args, start: number, name: "SET" | "MSETEX" | "GETEX"): Options {
  const options: Options = { condition: undefined, compared: "", get: false, expiry: undefined, time: "" };
  const sets = name !== "GETEX";
  for (let at = start; at < args.length; at++) {
    const word = args[at]?.toUpperCase() ?? "";
    const expiryIsOpen = (options.expiry ?? word) === word;
    const conditionIsOpen = (options.condition ?? word) === word;
    const hasValue = at + 1 < args.length;
    if (sets && (word === "NX" || word === "XX") && conditionIsOpen) {
      options.condition = word;
    } else if (isUnit(word) && expiryIsOpen && hasValue) {
      options.expiry = word;
      options.time = args[++at] ?? "";
    } else if (word === (sets ? "KEEPTTL" : "PERSIST") && expiryIsOpen) {
      options.expiry = sets ? "KEEPTTL" : "PERSIST";
    } else if (name === "SET" && word === "GET") {
      options.get = true;
    } else if (name === "SET" && isComparison(word) && conditionIsOpen && hasValue) {
      options.condition = word;
      options.compared = args[++at] ?? "";
    } else if ((word === "NX" || word === "XX") && isComparison(options.condition)) {
      // Redis takes them in this order only, and has not said what they mean together.
      throw new Unsupported(`SET with both ${options.condition} and ${word}`);
    } else throw SYNTAX_ERROR;
  }
  return options;
}

function compare(comparison: string, stored: string, compared: string): boolean {
  const isByDigest = comparison.startsWith("IFD");
  if (isByDigest && compared.length !== DIGEST_LENGTH)
    throw new Refusal(`ERR must be exactly ${DIGEST_LENGTH} hexadecimal characters`);
  const isSame = isByDigest ? digestOf(stored) === compared.toLowerCase() : stored === compared;
  return isSame === comparison.endsWith("EQ");
}

function maySet(db: Database, key: string, { condition, compared }: Options): boolean {
  if (condition === undefined) return true;
  if (condition === "NX" || condition === "XX") return (db.find(key) === undefined) === (condition === "NX");
  const stored = db.read(key, "string");
  return stored === undefined ? condition.endsWith("NE") : compare(condition, stored, compared);
}

function store(db: Database, key: string, value: string, expiresAt: number | null = null): void {
  db.put(key, { type: "string", value, expiresAt }, "set");
  if (expiresAt !== null) db.notify(key, "expire");
}

function storeKeepingExpiry(db: Database, key: string, value: string, event: KeyEvent): void {
  db.put(key, { type: "string", value, expiresAt: db.find(key)?.expiresAt ?? null }, event);
}

const deadlineOf = ({ expiry, time }: Options, now: number, args: Args) =>
  isUnit(expiry) ? parsePositiveDeadline(time, expiry, now, args) : null;

function set({ db, server }: Context, args: Args): Reply {
  const [, key, value] = args;
  const options = parseOptions(args, 3, "SET");
  const deadline = deadlineOf(options, server.now, args);
  const previous = options.get ? (db.read(key, "string") ?? null) : null;
  // Redis has replied by the time that it finds the error, and then replies again.
  if (previous !== null && options.condition?.startsWith("IFD") && options.compared.length !== DIGEST_LENGTH)
    throw new Unsupported("SET with GET and a digest of the wrong length");
  if (!maySet(db, key, options)) return previous;
  if (options.expiry === "KEEPTTL") storeKeepingExpiry(db, key, value, "set");
  else if (deadline !== null && deadline <= server.now) db.delete(key);
  else store(db, key, value, deadline);
  return options.get ? previous : OK;
}

function setManyExpiring({ db, server }: Context, args: Args): Reply {
  const invalid = "ERR invalid numkeys value";
  const count = parseCount(args[1], invalid, 1);
  if (count >= 2 ** 31) throw new Refusal(invalid);
  const end = 2 + count * 2;
  if (end > args.length) throw new Refusal("ERR wrong number of key-value pairs");
  const options = parseOptions(args, end, "MSETEX");
  const deadline = deadlineOf(options, server.now, args);
  const pairs = pairsFrom(args.slice(0, end), 2);
  if (!pairs.every(([key]) => maySet(db, key, options))) return 0;
  const events: KeyEvent[] = deadline === null ? ["set"] : ["expire", "set"];
  for (const [key, value] of pairs) {
    if (options.expiry === "KEEPTTL") storeKeepingExpiry(db, key, value, "set");
    else db.put(key, { type: "string", value, expiresAt: deadline }, ...events);
  }
  return 1;
}

function deleteIf({ db }: Context, args: Args): Reply {
  const key = args[1];
  if (args.length === 2) return Number(db.delete(key));
  if (args.length !== 4) throw wrongArity("delex");
  const entry = db.find(key);
  if (entry === undefined) return 0;
  if (entry.type !== "string") throw new Refusal("ERR Key should be of string type if conditions are specified");
  const comparison = args[2].toUpperCase();
  if (!isComparison(comparison)) throw new Refusal("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE");
  return Number(compare(comparison, entry.value, args[3]) && db.delete(key));
}

function getEx(context: Context, args: Args): Reply {
  const { db, server } = context;
  const options = parseOptions(args, 2, "GETEX");
  const value = db.read(args[1], "string");
  if (value === undefined) return null;
  const deadline = deadlineOf(options, server.now, args);
  if (options.expiry === "PERSIST") persist(context, args);
  else if (deadline !== null && deadline <= server.now) db.delete(args[1]);
  else if (deadline !== null) db.put(args[1], { type: "string", value, expiresAt: deadline }, "expire");
  return value;
}

function setExpiring(unit: ExpiryUnit): Definition {
  return writeCommand(4, ({ db, server }, args) => {
    store(db, args[1], args[3], parsePositiveDeadline(args[2], unit, server.now, args));
    return OK;
  });
}

/** Sets all the pairs and answers 1, or none of them and answers 0. */
function setMany(db: Database, args: Args, onlyIfAllMissing: boolean): number {
  if (args.length % 2 === 0) throw wrongArity(args[0].toLowerCase());
  const pairs = pairsFrom(args, 1);
  if (onlyIfAllMissing && pairs.some(([key]) => db.find(key) !== undefined)) return 0;
  for (const [key, value] of pairs) store(db, key, value);
  return 1;
}

function incrementBy(db: Database, key: string, amount: bigint): Reply {
  const sum = addLongs(parseLong(db.read(key, "string") ?? "0"), amount);
  storeKeepingExpiry(db, key, String(sum), "incrby");
  return integerReply(sum);
}

export const stringCommands: CommandGroup = {
  set: writeCommand(-3, set),
  setnx: writeCommand(3, ({ db }, args) => setMany(db, args, true)),
  setex: setExpiring("EX"),
  psetex: setExpiring("PX"),
  msetnx: writeCommand(-3, ({ db }, args) => setMany(db, args, true)),
  mset: writeCommand(-3, ({ db }, args) => {
    setMany(db, args, false);
    return OK;
  }),
  msetex: writeCommand(-4, setManyExpiring, { keys: countedKeys(1, 2) }),
  delex: writeCommand(-2, deleteIf),
  digest: command(2, ({ db }, args) => {
    const value = db.read(args[1], "string");
    return value === undefined ? null : digestOf(value);
  }),
  // Valkey's name for DELEX IFEQ.
  delifeq: writeCommand(3, ({ db }, [, key, value]) => Number(db.read(key, "string") === value && db.delete(key)), {
    keys: (args) => [args[1]],
  }),
  get: command(2, ({ db }, args) => db.read(args[1], "string") ?? null),
  getex: writeCommand(-2, getEx),
  getset: writeCommand(3, ({ db }, [, key, value]) => {
    const previous = db.read(key, "string") ?? null;
    store(db, key, value);
    return previous;
  }),
  getdel: writeCommand(2, ({ db }, [, key]) => {
    const previous = db.read(key, "string") ?? null;
    db.delete(key);
    return previous;
  }),
  mget: command(-2, ({ db }, [, ...keys]) =>
    keys.map((key) => {
      const entry = db.find(key);
      return entry?.type === "string" ? entry.value : null;
    }),
  ),
  incr: writeCommand(2, ({ db }, args) => incrementBy(db, args[1], 1n)),
  decr: writeCommand(2, ({ db }, args) => incrementBy(db, args[1], -1n)),
  incrby: writeCommand(3, ({ db }, args) => incrementBy(db, args[1], parseLong(args[2]))),
  decrby: writeCommand(3, ({ db }, args) => {
    const amount = parseLong(args[2]);
    if (amount === LONG_MIN) throw new Refusal("ERR decrement would overflow");
    return incrementBy(db, args[1], -amount);
  }),
  incrbyfloat: writeCommand(3, ({ db }, [, key, amount]) => {
    const sum = addDecimals(db.read(key, "string") ?? "0", amount);
    storeKeepingExpiry(db, key, sum, "incrbyfloat");
    return sum;
  }),
  append: writeCommand(3, ({ db }, [, key, suffix]) => {
    const value = (db.read(key, "string") ?? "") + suffix;
    storeKeepingExpiry(db, key, value, "append");
    return value.length;
  }),
  strlen: command(2, ({ db }, args) => db.read(args[1], "string")?.length ?? 0),
};
