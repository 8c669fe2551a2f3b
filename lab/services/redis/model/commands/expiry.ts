import { integerReply, type Reply } from "../../resp.js";
import { LONG_MAX, LONG_MIN, parseInteger } from "../numbers.js";
import { Refusal } from "../refusal.js";
import { type Args, type CommandGroup, type Context, command, type Definition, writeCommand } from "./command.js";

/** How a command counts time, named after SET's options. */
export type ExpiryUnit = "EX" | "PX" | "EXAT" | "PXAT";

export const isUnit = (word: string | undefined): word is ExpiryUnit =>
  word === "PX" || word === "EX" || word === "PXAT" || word === "EXAT";

export const millisecondsPer = (unit: ExpiryUnit) => (unit === "EX" || unit === "EXAT" ? 1000 : 1);
export const originOf = (unit: ExpiryUnit, now: number) => (unit === "EX" || unit === "PX" ? now : 0);

export const invalidExpiry = (args: Args) =>
  new Refusal(`ERR invalid expire time in '${args[0].toLowerCase()}' command`);

function parseDeadline(text: string, unit: ExpiryUnit, now: number, args: Args): number {
  const deadline = parseInteger(text) * millisecondsPer(unit) + originOf(unit, now);
  if (Number.isSafeInteger(deadline)) return deadline;
  const span = BigInt(text) * BigInt(millisecondsPer(unit));
  if (span < LONG_MIN || span + BigInt(originOf(unit, now)) > LONG_MAX) throw invalidExpiry(args);
  return deadline;
}

/** The SET family, unlike EXPIRE, refuses a time that isn't positive. */
export function parsePositiveDeadline(text: string, unit: ExpiryUnit, now: number, args: Args): number {
  const deadline = parseDeadline(text, unit, now, args);
  if (text === "0" || text.startsWith("-")) throw invalidExpiry(args);
  return deadline;
}

function parseConditions(args: Args): string[] {
  const conditions = args.slice(3).map((word) => {
    if (!/^(?:NX|XX|GT|LT)$/i.test(word)) throw new Refusal(`ERR Unsupported option ${word}`);
    return word.toUpperCase();
  });
  if (conditions.includes("NX") && conditions.some((condition) => condition !== "NX")) {
    throw new Refusal("ERR NX and XX, GT or LT options at the same time are not compatible");
  }
  if (conditions.includes("GT") && conditions.includes("LT")) {
    throw new Refusal("ERR GT and LT options at the same time are not compatible");
  }
  return conditions;
}

export function holds(condition: string, current: number | null, wanted: number): boolean {
  if (condition === "NX") return current === null;
  if (condition === "XX") return current !== null;
  return condition === "GT" ? wanted > (current ?? Infinity) : wanted < (current ?? Infinity);
}

function expire(unit: ExpiryUnit): Definition {
  return writeCommand(-3, ({ db, server }, args) => {
    const conditions = parseConditions(args);
    const deadline = parseDeadline(args[2], unit, server.now, args);
    const entry = db.find(args[1]);
    if (entry === undefined || !conditions.every((condition) => holds(condition, entry.expiresAt, deadline))) return 0;
    if (deadline <= server.now) return Number(db.delete(args[1]));
    entry.expiresAt = deadline;
    db.modified(args[1], "expire");
    return 1;
  });
}

function timeToLive(unit: ExpiryUnit): Definition {
  return command(2, ({ db, server }, args) => {
    const entry = db.find(args[1]);
    if (entry === undefined) return -2;
    if (entry.expiresAt === null) return -1;
    const left = Math.round((entry.expiresAt - originOf(unit, server.now)) / millisecondsPer(unit));
    return Number.isSafeInteger(left) ? left : integerReply(left >= 2 ** 63 ? LONG_MAX : BigInt(left));
  });
}

export function persist({ db }: Context, args: Args): Reply {
  const entry = db.find(args[1]);
  if (entry === undefined || entry.expiresAt === null) return 0;
  entry.expiresAt = null;
  db.modified(args[1], "persist");
  return 1;
}

export const expiryCommands: CommandGroup = {
  expire: expire("EX"),
  pexpire: expire("PX"),
  expireat: expire("EXAT"),
  pexpireat: expire("PXAT"),
  ttl: timeToLive("EX"),
  pttl: timeToLive("PX"),
  expiretime: timeToLive("EXAT"),
  pexpiretime: timeToLive("PXAT"),
  persist: writeCommand(2, persist),
};
