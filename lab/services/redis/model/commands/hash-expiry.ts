import type { Reply } from "../../resp.js";
import type { Hash } from "../entry.js";
import type { KeyEvent } from "../notifications.js";
import { parseCount, parseInteger } from "../numbers.js";
import { Refusal } from "../refusal.js";
import { type Args, type CommandGroup, type Context, command, type Definition, writeCommand } from "./command.js";
import { type ExpiryUnit, holds, invalidExpiry, isUnit, millisecondsPer, originOf } from "./expiry.js";
import { pairsFrom, removeFrom } from "./operands.js";

const [NO_FIELD, NO_EXPIRY, UNMET, DONE, DELETED] = [-2, -1, 0, 1, 2];
const LATEST_DEADLINE = 2 ** 46 - 1;

function parseDeadline(text: string, unit: ExpiryUnit, now: number, args: Args): number {
  const time = parseInteger(text);
  if (time < 0) throw new Refusal("ERR invalid expire time, must be >= 0");
  const deadline = time * millisecondsPer(unit) + originOf(unit, now);
  if (deadline > LATEST_DEADLINE) throw invalidExpiry(args);
  return deadline;
}

/** For the commands that take nothing but fields. */
function parseFields(args: Args): string[] {
  if (args[2].toUpperCase() !== "FIELDS") {
    throw new Refusal("ERR Mandatory argument FIELDS is missing or not at the right position");
  }
  if (parseCount(args[3], "ERR Number of fields must be a positive integer", 1) !== args.length - 4) {
    throw new Refusal("ERR The `numfields` parameter must match the number of arguments");
  }
  return args.slice(4);
}

interface Grammar {
  start: number;
  wordsPerField: number;
  badCount: string;
  tooFew?: string;
  /** Answers how many words the option at this place has, or zero if there is no such option. */
  option(word: string, next: string | undefined): number;
}

/** For the commands whose options may stand on either side of the fields. Answers the words of the fields. */
function parseAroundFields(args: Args, { start, wordsPerField, badCount, tooFew, option }: Grammar): string[] {
  let words: string[] | undefined;
  for (let at = start; at < args.length; ) {
    const word = args[at]?.toUpperCase() ?? "";
    if (word !== "FIELDS") {
      const length = option(word, args[at + 1]);
      if (length === 0) throw new Refusal(`ERR unknown argument: ${args[at]}`);
      at += length;
      continue;
    }
    if (words !== undefined) throw new Refusal("ERR FIELDS keyword specified multiple times");
    if (tooFew !== undefined && at + 2 >= args.length) throw new Refusal(tooFew);
    const end = at + 2 + parseCount(args[at + 1] ?? "", badCount, 1) * wordsPerField;
    if (end > args.length) throw new Refusal("ERR wrong number of arguments");
    words = args.slice(at + 2, end);
    at = end;
  }
  if (words === undefined) throw new Refusal("ERR missing FIELDS argument");
  return words;
}

function setExpiry(hash: Hash, field: string, deadline: number, now: number): number {
  if (deadline <= now) {
    hash.delete(field);
    return DELETED;
  }
  hash.expiries ??= new Map();
  hash.expiries.set(field, deadline);
  return DONE;
}

const eventOf = (deadline: number, now: number): KeyEvent => (deadline <= now ? "hdel" : "hexpire");

function expire(unit: ExpiryUnit): Definition {
  return writeCommand(-6, ({ db, server: { now } }, args) => {
    const hash = db.read(args[1], "hash");
    const deadline = parseDeadline(args[2], unit, now, args);
    const conditions = new Set<string>();
    const option = (word: string) => Number(/^(?:NX|XX|GT|LT)$/.test(word) && conditions.add(word).size > 0);
    const badCount = "ERR Parameter `numFields` should be greater than 0";
    const tooFew = "ERR FIELDS requires at least numfields and one field argument";
    const fields = parseAroundFields(args, { start: 3, wordsPerField: 1, badCount, tooFew, option });
    const [condition, another] = conditions;
    if (another !== undefined) throw new Refusal("ERR Multiple condition flags specified");
    const results = fields.map((field) => {
      if (!hash?.has(field)) return NO_FIELD;
      const isMet = condition === undefined || holds(condition, hash.expiries?.get(field) ?? null, deadline);
      return isMet ? setExpiry(hash, field, deadline, now) : UNMET;
    });
    if (results.some((result) => result >= DONE)) db.modified(args[1], eventOf(deadline, now));
    return results;
  });
}

function timeToLive(unit: ExpiryUnit): Definition {
  return command(-5, ({ db, server: { now } }, args) => {
    const hash = db.read(args[1], "hash");
    return parseFields(args).map((field) => {
      const deadline = hash?.expiries?.get(field);
      if (deadline === undefined) return hash?.has(field) ? NO_EXPIRY : NO_FIELD;
      return deadline <= now ? NO_FIELD : Math.ceil((deadline - originOf(unit, now)) / millisecondsPer(unit));
    });
  });
}

function persist({ db }: Context, args: Args): Reply {
  const hash = db.read(args[1], "hash");
  const results = parseFields(args).map((field) => {
    if (!hash?.has(field)) return NO_FIELD;
    return hash.expiries?.delete(field) ? DONE : NO_EXPIRY;
  });
  if (results.includes(DONE)) db.modified(args[1], "hpersist");
  return results;
}

function getAndDelete({ db }: Context, args: Args): Reply {
  const hash = db.read(args[1], "hash");
  const fields = parseFields(args);
  const values = fields.map((field, index) => (fields.indexOf(field) === index ? (hash?.get(field) ?? null) : null));
  removeFrom(db, args[1], "hash", fields, "hdel");
  return values;
}

/** HGETEX's and HSETEX's. `keyword` is the one that stands in place of a time. */
function parseExOptions(args: Args, now: number, keyword: "PERSIST" | "KEEPTTL") {
  const sets = keyword === "KEEPTTL";
  const options: { expiry?: number | typeof keyword; condition?: string } = {};
  const option = (word: string, next: string | undefined) => {
    if (sets && (word === "FNX" || word === "FXX")) {
      if (options.condition !== undefined) throw new Refusal("ERR Only one of FXX or FNX arguments can be specified");
      options.condition = word;
      return 1;
    }
    if (word !== keyword && !isUnit(word)) return 0;
    if (options.expiry !== undefined) {
      throw new Refusal(`ERR Only one of EX, PX, EXAT, PXAT or ${keyword} arguments can be specified`);
    }
    if (isUnit(word) && next === undefined) throw new Refusal("ERR missing expire time");
    options.expiry = isUnit(word) ? parseDeadline(next ?? "", word, now, args) : keyword;
    return isUnit(word) ? 2 : 1;
  };
  const badCount = "ERR invalid number of fields";
  const words = parseAroundFields(args, { start: 2, wordsPerField: sets ? 2 : 1, badCount, option });
  return { ...options, words };
}

function getEx({ db, server: { now } }: Context, args: Args): Reply {
  const hash = db.read(args[1], "hash");
  const { expiry, words } = parseExOptions(args, now, "PERSIST");
  let event: KeyEvent | undefined;
  const values = words.map((field) => {
    const value = hash?.get(field);
    if (hash === undefined || value === undefined) return null;
    if (typeof expiry === "number") {
      setExpiry(hash, field, expiry, now);
      event = eventOf(expiry, now);
    } else if (expiry === "PERSIST" && hash.expiries?.delete(field)) event = "hpersist";
    return value;
  });
  if (event !== undefined) db.modified(args[1], event);
  return values;
}

function setEx({ db, server: { now } }: Context, args: Args): Reply {
  const key = args[1];
  const { expiry, condition, words } = parseExOptions(args, now, "KEEPTTL");
  const pairs = pairsFrom(words, 0);
  const existing = db.read(key, "hash");
  if (pairs.some(([field]) => condition === (existing?.has(field) ? "FNX" : "FXX"))) return 0;
  const hash = db.open(key, "hash");
  for (const [field, value] of pairs) {
    hash.set(field, value);
    if (typeof expiry === "number") setExpiry(hash, field, expiry, now);
    else if (expiry === undefined) hash.expiries?.delete(field);
  }
  db.modified(key, "hset", ...(typeof expiry === "number" ? [eventOf(expiry, now)] : []));
  return 1;
}

export const hashExpiryCommands: CommandGroup = {
  hexpire: expire("EX"),
  hpexpire: expire("PX"),
  hexpireat: expire("EXAT"),
  hpexpireat: expire("PXAT"),
  httl: timeToLive("EX"),
  hpttl: timeToLive("PX"),
  hexpiretime: timeToLive("EXAT"),
  hpexpiretime: timeToLive("PXAT"),
  hpersist: writeCommand(-5, persist),
  hgetdel: writeCommand(-5, getAndDelete),
  hgetex: writeCommand(-5, getEx),
  hsetex: writeCommand(-6, setEx),
};
