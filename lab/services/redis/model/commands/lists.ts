import { NULL_ARRAY, OK, type Reply } from "../../resp.js";
import type { Database } from "../database.js";
import { parseCount, parseInteger, sliceByRank } from "../numbers.js";
import { NO_SUCH_KEY, Refusal, SYNTAX_ERROR, wrongArity } from "../refusal.js";
import { type Args, type CommandGroup, type Context, command, type Definition, writeCommand } from "./command.js";
import { OUT_OF_MEMORY } from "./lasting-errors.js";
import { optionsFrom } from "./operands.js";
import { popWhenFilled, whenFilled } from "./when-filled.js";

type End = "LEFT" | "RIGHT";

function parseEnd(word: string): End {
  const end = word.toUpperCase();
  if (end !== "LEFT" && end !== "RIGHT") throw SYNTAX_ERROR;
  return end;
}

const popEvent = (end: End) => (end === "LEFT" ? "lpop" : "rpop");

function pushTo(db: Database, key: string, end: End, elements: readonly string[]): number {
  const list = db.open(key, "list");
  for (const element of elements) list.splice(end === "LEFT" ? 0 : list.length, 0, element);
  db.modified(key, end === "LEFT" ? "lpush" : "rpush");
  return list.length;
}

function popFrom(db: Database, key: string, end: End, count: number): string[] | undefined {
  const list = db.read(key, "list");
  if (list === undefined) return undefined;
  if (count === 0) return [];
  const popped = end === "LEFT" ? list.splice(0, count) : list.splice(-count).reverse();
  db.modified(key, popEvent(end));
  return popped;
}

function move(db: Database, from: string, to: string, fromEnd: End, toEnd: End): string | null {
  const source = db.read(from, "list");
  if (source === undefined) return null;
  db.read(to, "list");
  // The source is tidied last, so that rotating a list of one keeps its expiry.
  const moved = source.splice(fromEnd === "LEFT" ? 0 : -1, 1);
  pushTo(db, to, toEnd, moved);
  db.modified(from, popEvent(fromEnd));
  return moved[0] ?? null;
}

function push(end: End, onlyIfExists: boolean): Definition {
  return writeCommand(-3, ({ db }, [, key, ...elements]) =>
    onlyIfExists && db.read(key, "list") === undefined ? 0 : pushTo(db, key, end, elements),
  );
}

function pop(end: End): Definition {
  return writeCommand(-2, ({ db }, args) => {
    if (args.length > 3) throw wrongArity(args[0].toLowerCase());
    if (args.length === 3) return popFrom(db, args[1], end, parseCount(args[2])) ?? NULL_ARRAY;
    return popFrom(db, args[1], end, 1)?.[0] ?? null;
  });
}

const blockingPop = (end: End) => popWhenFilled("list", (db, key) => popFrom(db, key, end, 1) ?? []);

function blockingMove(arity: number, endsOf: (args: Args) => [End, End]): Definition {
  return writeCommand(arity, (context, args) => {
    const ends = endsOf(args);
    const take = (key: string): string | null => {
      // One that had blocked is judged again as it wakes.
      if (context.mayBlock && context.server.lastingError === "OOM") throw OUT_OF_MEMORY;
      return move(context.db, key, args[2], ...ends);
    };
    return whenFilled(context, "list", [args[1]], args.at(-1) ?? "", take, null);
  });
}

/** The indexes of `element`, from the head or from the tail. */
function indexesOf(list: readonly string[], element: string, fromTail: boolean): number[] {
  const indexes = [...list.keys()].filter((index) => list[index] === element);
  return fromTail ? indexes.reverse() : indexes;
}

function position({ db }: Context, args: Args): Reply {
  let rank = 1;
  let count: number | undefined;
  let maxLength = 0;
  for (const [option, value] of optionsFrom(args, 3)) {
    if (option === "RANK") rank = parseInteger(value);
    else if (option === "COUNT") count = parseCount(value, "ERR COUNT can't be negative");
    else if (option === "MAXLEN") maxLength = parseCount(value, "ERR MAXLEN can't be negative");
    else throw SYNTAX_ERROR;
    if (rank === 0) {
      const advice = "use 1 to start from the first match, 2 from the second ... or use negative to start from the end";
      throw new Refusal(`ERR RANK can't be zero: ${advice} of the list`);
    }
  }
  const list = db.read(args[1], "list") ?? [];
  const matches = indexesOf(list, args[2], rank < 0)
    .filter((index) => maxLength === 0 || (rank < 0 ? list.length - 1 - index : index) < maxLength)
    .slice(Math.abs(rank) - 1);
  return count === undefined ? (matches[0] ?? null) : matches.slice(0, count || undefined);
}

export const listCommands: CommandGroup = {
  lpush: push("LEFT", false),
  rpush: push("RIGHT", false),
  lpushx: push("LEFT", true),
  rpushx: push("RIGHT", true),
  lpop: pop("LEFT"),
  rpop: pop("RIGHT"),
  blpop: blockingPop("LEFT"),
  brpop: blockingPop("RIGHT"),
  rpoplpush: writeCommand(3, ({ db }, args) => move(db, args[1], args[2], "RIGHT", "LEFT")),
  lmove: writeCommand(5, ({ db }, args) => move(db, args[1], args[2], parseEnd(args[3]), parseEnd(args[4]))),
  brpoplpush: blockingMove(4, () => ["RIGHT", "LEFT"]),
  blmove: blockingMove(6, (args) => [parseEnd(args[3]), parseEnd(args[4])]),
  llen: command(2, ({ db }, args) => db.read(args[1], "list")?.length ?? 0),
  lpos: command(-3, position),
  lindex: command(3, ({ db }, args) => db.read(args[1], "list")?.at(parseInteger(args[2])) ?? null),
  lrange: command(4, ({ db }, [, key, start, stop]) => {
    const bounds = [parseInteger(start), parseInteger(stop)] as const;
    return sliceByRank(db.read(key, "list") ?? [], ...bounds);
  }),
  ltrim: writeCommand(4, ({ db }, [, key, start, stop]) => {
    const bounds = [parseInteger(start), parseInteger(stop)] as const;
    const list = db.read(key, "list");
    if (list === undefined) return OK;
    const { length } = list;
    for (const kept of sliceByRank(list.splice(0), ...bounds)) list.push(kept);
    if (list.length < length) db.modified(key, "ltrim");
    else db.touched(key, "ltrim");
    return OK;
  }),
  lset: writeCommand(4, ({ db }, [, key, indexText, element]) => {
    const list = db.read(key, "list");
    if (list === undefined) throw NO_SUCH_KEY;
    const index = parseInteger(indexText);
    if (list.at(index) === undefined) throw new Refusal("ERR index out of range");
    list.splice(index, 1, element);
    db.modified(key, "lset");
    return OK;
  }),
  linsert: writeCommand(5, ({ db }, [, key, side, pivot, element]) => {
    if (!/^(?:BEFORE|AFTER)$/i.test(side)) throw SYNTAX_ERROR;
    const list = db.read(key, "list");
    if (list === undefined) return 0;
    if (!list.includes(pivot)) return -1;
    list.splice(list.indexOf(pivot) + Number(side.toUpperCase() === "AFTER"), 0, element);
    db.modified(key, "linsert");
    return list.length;
  }),
  lrem: writeCommand(4, ({ db }, [, key, countText, element]) => {
    const count = parseInteger(countText);
    const list = db.read(key, "list") ?? [];
    const doomed = indexesOf(list, element, count < 0).slice(0, Math.abs(count) || undefined);
    for (const index of doomed.sort((a, b) => b - a)) list.splice(index, 1);
    if (doomed.length > 0) db.modified(key, "lrem");
    return doomed.length;
  }),
};
