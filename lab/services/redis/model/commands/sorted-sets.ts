import { NULL_ARRAY, type Reply } from "../../resp.js";
import { inScoreOrder } from "../entry.js";
import { formatDouble, parseDouble } from "../numbers.js";
import { Refusal, SYNTAX_ERROR, wrongArity } from "../refusal.js";
import { type Args, type CommandGroup, type Context, command, type Definition, writeCommand } from "./command.js";
import { pairsFrom, removeFrom } from "./operands.js";

export function scoreReply(score: number | undefined): Reply {
  return score === undefined ? null : { kind: "double", text: formatDouble(score) };
}

/** ZINCRBY is ZADD with INCR implied, down to its errors. */
function parseAdd(args: Args, implied: string[]) {
  const flags = new Set(implied);
  let at = 2;
  for (; /^(?:NX|XX|GT|LT|CH|INCR)$/i.test(args[at] ?? ""); at++) flags.add(args[at]?.toUpperCase() ?? "");
  const words = args.length - at;
  if (words === 0 || words % 2 === 1) throw SYNTAX_ERROR;
  if (flags.has("NX") && flags.has("XX")) {
    throw new Refusal("ERR XX and NX options at the same time are not compatible");
  }
  if (["NX", "GT", "LT"].filter((flag) => flags.has(flag)).length > 1) {
    throw new Refusal("ERR GT, LT, and/or NX options at the same time are not compatible");
  }
  if (flags.has("INCR") && words > 2) throw new Refusal("ERR INCR option supports a single increment-element pair");
  return { flags, additions: pairsFrom(args, at).map(([score, member]) => ({ given: parseDouble(score), member })) };
}

function add({ db }: Context, args: Args, implied: string[]): Reply {
  const key = args[1];
  const { flags, additions } = parseAdd(args, implied);
  let counted = 0;
  let isChanged = false;
  let lastScore: number | undefined;
  for (const { given, member } of additions) {
    const current = db.read(key, "zset")?.get(member);
    if (flags.has(current === undefined ? "XX" : "NX")) continue;
    const score = flags.has("INCR") && current !== undefined ? current + given : given;
    if (Number.isNaN(score)) throw new Refusal("ERR resulting score is not a number (NaN)");
    if (current !== undefined && ((flags.has("GT") && score <= current) || (flags.has("LT") && score >= current))) {
      continue;
    }
    lastScore = score;
    if (score === current) continue;
    // A small sorted set stores whole scores as integers, which drops the sign of zero.
    db.open(key, "zset").set(member, score + 0);
    isChanged = true;
    if (current === undefined || flags.has("CH")) counted++;
  }
  if (isChanged) db.modified(key, flags.has("INCR") ? "zincr" : "zadd");
  return flags.has("INCR") ? scoreReply(lastScore) : counted;
}

function rank(reversed: boolean): Definition {
  return command(-3, ({ db }, args) => {
    if (args.length > 4) throw wrongArity(args[0].toLowerCase());
    const withScore = args.length === 4;
    if (withScore && args[3].toUpperCase() !== "WITHSCORE") throw SYNTAX_ERROR;
    const members = inScoreOrder(db.read(args[1], "zset"));
    const index = (reversed ? members.reverse() : members).findIndex(([member]) => member === args[2]);
    if (index < 0) return withScore ? NULL_ARRAY : null;
    return withScore ? [index, scoreReply(members[index]?.[1])] : index;
  });
}

export const sortedSetCommands: CommandGroup = {
  zadd: writeCommand(-4, (context, args) => add(context, args, [])),
  zincrby: writeCommand(4, (context, args) => add(context, args, ["INCR"])),
  zrem: writeCommand(-3, ({ db }, args) => removeFrom(db, args[1], "zset", args.slice(2), "zrem")),
  zcard: command(2, ({ db }, args) => db.read(args[1], "zset")?.size ?? 0),
  zscore: command(3, ({ db }, args) => scoreReply(db.read(args[1], "zset")?.get(args[2]))),
  zmscore: command(-3, ({ db }, [, key, ...members]) =>
    members.map((member) => scoreReply(db.read(key, "zset")?.get(member))),
  ),
  zrank: rank(false),
  zrevrank: rank(true),
};
