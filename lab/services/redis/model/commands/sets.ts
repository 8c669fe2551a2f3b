import type { Reply } from "../../resp.js";
import type { Database } from "../database.js";
import { isLong } from "../numbers.js";
import { type CommandGroup, command, type Definition, writeCommand } from "./command.js";
import { removeFrom } from "./operands.js";

type Members = ReadonlySet<string>;

const NO_MEMBERS: Members = new Set();

const readSet = (db: Database, key: string): Members => db.read(key, "set") ?? NO_MEMBERS;

/** Redis keeps a small set of integers in order. Any other order is arbitrary. */
function setReply(members: Iterable<string>): Reply {
  const items = [...members];
  if (items.every(isLong)) items.sort((a, b) => (BigInt(a) < BigInt(b) ? -1 : 1));
  return { kind: "set", items };
}

function addMembers(db: Database, key: string, members: readonly string[]): number {
  const set = db.open(key, "set");
  const sizeBefore = set.size;
  for (const member of members) set.add(member);
  if (set.size > sizeBefore) db.modified(key, "sadd");
  return set.size - sizeBefore;
}

function combination(combine: (first: string[], others: Members[]) => Iterable<string>): Definition {
  return command(-2, ({ db }, [, ...keys]) => {
    const [first = NO_MEMBERS, ...others] = keys.map((key) => readSet(db, key));
    return setReply(combine([...first], others));
  });
}

export const setCommands: CommandGroup = {
  sadd: writeCommand(-3, ({ db }, args) => addMembers(db, args[1], args.slice(2))),
  srem: writeCommand(-3, ({ db }, args) => removeFrom(db, args[1], "set", args.slice(2), "srem")),
  smove: writeCommand(4, ({ db }, [, from, to, member]) => {
    const source = db.read(from, "set");
    if (source === undefined) return 0;
    if (readSet(db, to) === source) return Number(source.has(member));
    if (!source.delete(member)) return 0;
    db.modified(from, "srem");
    addMembers(db, to, [member]);
    return 1;
  }),
  scard: command(2, ({ db }, args) => readSet(db, args[1]).size),
  sismember: command(3, ({ db }, args) => Number(readSet(db, args[1]).has(args[2]))),
  smismember: command(-3, ({ db }, [, key, ...members]) => members.map((one) => Number(readSet(db, key).has(one)))),
  smembers: command(2, ({ db }, args) => setReply(readSet(db, args[1]))),
  sinter: combination((first, others) => first.filter((member) => others.every((set) => set.has(member)))),
  sdiff: combination((first, others) => first.filter((member) => !others.some((set) => set.has(member)))),
  sunion: combination((first, others) => new Set([...first, ...others.flatMap((set) => [...set])])),
};
