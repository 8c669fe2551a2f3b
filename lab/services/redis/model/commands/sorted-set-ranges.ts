import type { Reply } from "../../resp.js";
import type { Database } from "../database.js";
import { inScoreOrder, type Scored } from "../entry.js";
import type { KeyEvent } from "../notifications.js";
import { parseCount, parseDouble, parseInteger, sliceByRank } from "../numbers.js";
import { Refusal, SYNTAX_ERROR, Unsupported } from "../refusal.js";
import { type Args, type CommandGroup, command, type Definition, writeCommand } from "./command.js";
import { removeFrom } from "./operands.js";
import { scoreReply } from "./sorted-sets.js";
import { popWhenFilled } from "./when-filled.js";

type Selector = (members: Scored[]) => Scored[];

function byRank(startText: string, stopText: string): Selector {
  const start = parseInteger(startText);
  const stop = parseInteger(stopText);
  return (members) => sliceByRank(members, start, stop);
}

function parseBound(text: string): { score: number; open: boolean } {
  const open = text.startsWith("(");
  const digits = open ? text.slice(1) : text;
  // Redis hands a bound straight to strtod, which skips leading blanks and reads nothing as zero.
  const score = digits === "" ? 0 : parseDouble(digits.replace(/^[ \t-\r]+/, ""), "ERR min or max is not a float");
  return { score, open };
}

function byScore(minText: string, maxText: string): Selector {
  const min = parseBound(minText);
  const max = parseBound(maxText);
  const aboveMin = (score: number) => (min.open ? score > min.score : score >= min.score);
  const belowMax = (score: number) => (max.open ? score < max.score : score <= max.score);
  return (members) => members.filter(([, score]) => aboveMin(score) && belowMax(score));
}

/** Compares a member with a bound: negative if it is below, and zero if it is the very bound. */
function parseLexBound(text: string): (member: string) => number {
  if (text === "-" || text === "+") return () => (text === "-" ? 1 : -1);
  if (!/^[[(]/.test(text)) throw new Refusal("ERR min or max not valid string range item");
  const bound = text.slice(1);
  return (member) => (member === bound ? 0 : member < bound ? -1 : 1);
}

function byLex(minText: string, maxText: string): Selector {
  const [toMin, toMax] = [parseLexBound(minText), parseLexBound(maxText)];
  const [least, most] = [minText.startsWith("(") ? 1 : 0, maxText.startsWith("(") ? -1 : 0];
  return (members) => {
    // Redis leaves the answer unspecified.
    if (members[0]?.[1] !== members.at(-1)?.[1])
      throw new Unsupported("a range by name over members whose scores differ");
    return members.filter(([member]) => toMin(member) >= least && toMax(member) <= most);
  };
}

const readMembers = (db: Database, key: string) => inScoreOrder(db.read(key, "zset"));

function withScores(members: Scored[], nested: boolean): Reply[] {
  const pairs = members.map(([member, score]) => [member, scoreReply(score)]);
  return nested ? pairs : pairs.flat();
}

/** What the name of a command settles. ZRANGE leaves both to its options. */
interface RangeKind {
  by?: "rank" | "score" | "lex";
  reversed?: boolean;
}

function parseRangeOptions(args: Args, { by, reversed }: RangeKind) {
  let scores = false;
  let offset = 0;
  let limit = -1;
  for (let at = 4; at < args.length; at++) {
    const option = args[at]?.toUpperCase();
    if (option === "WITHSCORES") scores = true;
    else if (option === "REV" && reversed === undefined) reversed = true;
    else if (option === "BYSCORE" && by === undefined) by = "score";
    else if (option === "BYLEX" && by === undefined) by = "lex";
    else if (option === "LIMIT" && at + 2 < args.length) {
      offset = parseInteger(args[++at] ?? "");
      limit = parseInteger(args[++at] ?? "");
    } else throw SYNTAX_ERROR;
  }
  by ??= "rank";
  if (limit !== -1 && by === "rank") {
    throw new Refusal("ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
  }
  if (scores && by === "lex") {
    throw new Refusal("ERR syntax error, WITHSCORES not supported in combination with BYLEX");
  }
  return { by, reversed, scores, offset, limit };
}

function range(kind: RangeKind): Definition {
  return command(-4, ({ db, protocol }, args) => {
    const [, key, from, to] = args;
    const { by, reversed, scores, offset, limit } = parseRangeOptions(args, kind);
    const byValue = by === "lex" ? byLex : byScore;
    const select = by === "rank" ? byRank(from, to) : reversed ? byValue(to, from) : byValue(from, to);
    const all = readMembers(db, key);
    let members = select(reversed ? all.reverse() : all);
    if (by !== "rank") members = offset < 0 ? [] : members.slice(offset, limit < 0 ? undefined : offset + limit);
    return scores ? withScores(members, protocol === 3) : namesOf(members);
  });
}

const namesOf = (members: Scored[]) => members.map(([member]) => member);

function removeRange(selectorOf: (from: string, to: string) => Selector, event: KeyEvent): Definition {
  return writeCommand(4, ({ db }, [, key, from, to]) => {
    const select = selectorOf(from, to);
    return removeFrom(db, key, "zset", namesOf(select(readMembers(db, key))), event);
  });
}

function popFrom(db: Database, key: string, highest: boolean, count: number): Scored[] {
  const all = readMembers(db, key);
  const popped = (highest ? all.reverse() : all).slice(0, count);
  removeFrom(db, key, "zset", namesOf(popped), highest ? "zpopmax" : "zpopmin");
  return popped;
}

function pop(highest: boolean): Definition {
  return writeCommand(-2, ({ db, protocol }, args) => {
    if (args.length > 3) throw SYNTAX_ERROR;
    const counted = args.length === 3;
    const count = counted ? parseCount(args[2]) : 1;
    return withScores(popFrom(db, args[1], highest, count), counted && protocol === 3);
  });
}

const blockingPop = (highest: boolean) =>
  popWhenFilled("zset", (db, key) => withScores(popFrom(db, key, highest, 1), false));

export const sortedSetRangeCommands: CommandGroup = {
  zrange: range({}),
  zrevrange: range({ by: "rank", reversed: true }),
  zrangebyscore: range({ by: "score", reversed: false }),
  zrevrangebyscore: range({ by: "score", reversed: true }),
  zrangebylex: range({ by: "lex", reversed: false }),
  zrevrangebylex: range({ by: "lex", reversed: true }),
  zcount: command(4, ({ db }, [, key, min, max]) => byScore(min, max)(readMembers(db, key)).length),
  zlexcount: command(4, ({ db }, [, key, min, max]) => byLex(min, max)(readMembers(db, key)).length),
  zremrangebyrank: removeRange(byRank, "zremrangebyrank"),
  zremrangebyscore: removeRange(byScore, "zremrangebyscore"),
  zremrangebylex: removeRange(byLex, "zremrangebylex"),
  zpopmin: pop(false),
  zpopmax: pop(true),
  bzpopmin: blockingPop(false),
  bzpopmax: blockingPop(true),
};
