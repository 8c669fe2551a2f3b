import { NULL_ARRAY, type Reply } from "../../resp.js";
import type { Database } from "../database.js";
import { parseInteger } from "../numbers.js";
import { Refusal, SYNTAX_ERROR, Unsupported, wrongArity } from "../refusal.js";
import {
  ENTRIES_PER_NODE,
  formatId,
  MAX_ID,
  parseBound,
  parseId,
  type Stream,
  type StreamEntry,
  type StreamId,
} from "../stream.js";
import { type Args, type CommandGroup, type Context, command, type Definition, writeCommand } from "./command.js";
import { optionsFrom } from "./operands.js";

export const entryReply = ({ id, fields }: StreamEntry): Reply => [formatId(id), fields];

interface Options {
  /** How many of the oldest entries are too many. */
  excess?: (stream: Stream) => number;
  isApproximate?: boolean;
  limit?: number;
  mustExist?: boolean;
}

function parseExcess(strategy: string, threshold: string): (stream: Stream) => number {
  if (strategy === "MINID") {
    const minId = parseId(threshold);
    return (stream) => stream.between(0n, minId - 1n).length;
  }
  const maxLength = parseInteger(threshold);
  if (maxLength < 0) throw new Refusal("ERR The MAXLEN argument must be >= 0.");
  return ({ entries }) => Math.max(0, entries.length - maxLength);
}

/** Reads up to the first word that is no option, and answers where that is. */
function parseOptions(args: Args, adds: boolean): [Options, end: number] {
  const options: Options = {};
  let at = 2;
  for (; at < args.length; at++) {
    const word = args[at]?.toUpperCase() ?? "";
    const wordsLeft = args.length - 1 - at;
    if ((word === "MAXLEN" || word === "MINID") && wordsLeft > 0) {
      if (options.excess !== undefined) {
        throw new Refusal("ERR syntax error, MAXLEN and MINID options at the same time are not compatible");
      }
      if (wordsLeft > 1 && /^[~=]$/.test(args[at + 1] ?? "")) options.isApproximate = args[++at] === "~";
      options.excess = parseExcess(word, args[++at] ?? "");
    } else if (word === "LIMIT" && wordsLeft > 0) {
      options.limit = parseInteger(args[++at] ?? "");
      if (options.limit < 0) throw new Refusal("ERR The LIMIT argument must be >= 0.");
    } else if (adds && word === "NOMKSTREAM") options.mustExist = true;
    else if (/^(?:KEEPREF|DELREF|ACKED|IDMP|IDMPAUTO)$/.test(word))
      throw new Unsupported(`${args[0].toUpperCase()} ${word}`);
    else if (adds) break;
    else throw SYNTAX_ERROR;
  }
  return [options, at];
}

function checkOptions({ excess, limit, isApproximate }: Options, adds: boolean): void {
  if (limit && !excess)
    throw new Refusal("ERR syntax error, LIMIT cannot be used without specifying a trimming strategy");
  if (!adds && !excess) throw new Refusal("ERR syntax error, XTRIM must be called with a trimming strategy");
  if (limit !== undefined && !isApproximate) {
    throw new Refusal("ERR syntax error, LIMIT cannot be used without the special ~ option");
  }
}

function trim(db: Database, key: string, stream: Stream, options: Options): number {
  const { entries } = stream;
  let count = options.excess?.(stream) ?? 0;
  if (options.isApproximate) {
    count = Math.min(count, (options.limit ?? 100 * ENTRIES_PER_NODE) || Infinity);
    while (count > 0 && entries[count]?.node === entries[count - 1]?.node) count--;
  }
  entries.splice(0, count);
  if (count > 0) db.modified(key, "xtrim");
  return count;
}

/** Answers the id to add, given the last one. */
function parseNewId(text: string, now: number): (lastId: StreamId) => StreamId {
  const isOpen = text === "*" || text.endsWith("-*");
  const least = text === "*" ? BigInt(now) << 64n : parseId(isOpen ? `${text.slice(0, -1)}0` : text);
  return (lastId) => {
    const follows = text === "*" || (isOpen && (lastId + 1n) >> 64n === least >> 64n);
    return follows && least <= lastId ? lastId + 1n : least;
  };
}

function add({ db, server }: Context, args: Args): Reply {
  const key = args[1];
  const [options, at] = parseOptions(args, true);
  const [idText = "*", ...fields] = args.slice(at);
  const nextId = parseNewId(idText, server.now);
  checkOptions(options, true);
  if (fields.length === 0 || fields.length % 2 === 1) throw wrongArity("xadd");
  if (nextId(0n) === 0n) throw new Refusal("ERR The ID specified in XADD must be greater than 0-0");
  if (options.mustExist && db.read(key, "stream") === undefined) return null;
  const stream = db.open(key, "stream");
  if (stream.lastId === MAX_ID) {
    throw new Refusal("ERR The stream has exhausted the last possible ID, unable to add more items");
  }
  const id = nextId(stream.lastId);
  if (id <= stream.lastId) {
    throw new Refusal("ERR The ID specified in XADD is equal or smaller than the target stream top item");
  }
  stream.add(id, fields);
  db.modified(key, "xadd");
  trim(db, key, stream, options);
  return formatId(id);
}

function range(reversed: boolean): Definition {
  return command(-4, ({ db }, args) => {
    const start = parseBound(args[reversed ? 3 : 2], "start");
    const end = parseBound(args[reversed ? 2 : 3], "end");
    let count = Infinity;
    for (const [option, value] of optionsFrom(args, 4)) {
      if (option !== "COUNT") throw SYNTAX_ERROR;
      count = parseInteger(value);
    }
    const entries = db.read(args[1], "stream")?.between(start, end);
    if (entries === undefined) return [];
    return count <= 0 ? NULL_ARRAY : (reversed ? entries.reverse() : entries).slice(0, count).map(entryReply);
  });
}

export const streamCommands: CommandGroup = {
  xadd: writeCommand(-5, add),
  xtrim: writeCommand(-4, ({ db }, args) => {
    const [options] = parseOptions(args, false);
    checkOptions(options, false);
    const stream = db.read(args[1], "stream");
    return stream === undefined ? 0 : trim(db, args[1], stream, options);
  }),
  xdel: writeCommand(-3, ({ db }, [, key, ...texts]) => {
    const stream = db.read(key, "stream");
    if (stream === undefined) return 0;
    const ids = texts.map((text) => parseId(text));
    const { length } = stream.entries;
    stream.entries = stream.entries.filter(({ id }) => !ids.includes(id));
    if (stream.entries.length < length) db.modified(key, "xdel");
    return length - stream.entries.length;
  }),
  xlen: command(2, ({ db }, args) => db.read(args[1], "stream")?.entries.length ?? 0),
  xrange: range(false),
  xrevrange: range(true),
};
