import { NULL_ARRAY, OK, type Reply } from "../../resp.js";
import type { KeyEvent } from "../notifications.js";
import { parseCount, parseInteger } from "../numbers.js";
import { badSubcommand, Refusal, SYNTAX_ERROR, Unsupported } from "../refusal.js";
import {
  type ConsumerGroup,
  formatId,
  parseBound,
  parseId,
  pendingInOrder,
  type Stream,
  type StreamId,
  toId,
} from "../stream.js";
import { type Args, type CommandGroup, type Context, command, writeCommand } from "./command.js";
import { countWhere } from "./operands.js";
import { entryReply } from "./streams.js";

export function findGroup({ db }: Context, key: string, name: string, where = "") {
  const stream = db.read(key, "stream");
  const group = stream?.groups.get(name);
  if (!stream || !group) throw new Refusal(`NOGROUP No such key '${key}' or consumer group '${name}'${where}`);
  return { stream, group };
}

/** A group's state goes to the replica, but is no change to the key for those who watch it. */
export function groupChanged({ server, db }: Context, key: string, event?: KeyEvent): void {
  server.replication.written(db, key);
  if (event !== undefined) db.notify(key, event);
}

/** Says whether the consumer is new. */
function addConsumer({ db }: Context, key: string, { consumers }: ConsumerGroup, consumer: string): boolean {
  if (consumers.has(consumer)) return false;
  consumers.add(consumer);
  db.notify(key, "xgroup-createconsumer");
  return true;
}

/** The same, and the replica is told. A claim tells it only of what was claimed. */
export function enrol(context: Context, key: string, group: ConsumerGroup, consumer: string): boolean {
  const isNew = addConsumer(context, key, group, consumer);
  if (isNew) groupChanged(context, key);
  return isNew;
}

/** The stream that an XGROUP subcommand names. */
function streamOf({ db }: Context, args: Args): Stream {
  const stream = db.read(args[2], "stream");
  if (stream !== undefined) return stream;
  const advice =
    "Note that for CREATE you may want to use the MKSTREAM option to create an empty stream automatically.";
  throw new Refusal(`ERR The XGROUP subcommand requires the key to exist. ${advice}`);
}

function groupOf(context: Context, args: Args): ConsumerGroup {
  const group = streamOf(context, args).groups.get(args[3]);
  if (group === undefined) throw new Refusal(`NOGROUP No such consumer group '${args[3]}' for key name '${args[2]}'`);
  return group;
}

function checkGroupOptions(args: Args, allowed?: string): void {
  const other = args.slice(5).find((word) => word.toUpperCase() !== allowed);
  if (other?.toUpperCase() === "ENTRIESREAD") throw new Unsupported("XGROUP with ENTRIESREAD");
  if (other !== undefined) throw badSubcommand(args);
}

function create(context: Context, args: Args): Reply {
  const { db } = context;
  const [, , key, name, idText] = args;
  checkGroupOptions(args, "MKSTREAM");
  const existing = args.length > 5 ? db.read(key, "stream") : streamOf(context, args);
  const lastId = idText === "$" ? (existing?.lastId ?? 0n) : parseId(idText);
  if (existing?.groups.has(name)) throw new Refusal("BUSYGROUP Consumer Group name already exists");
  db.open(key, "stream").groups.set(name, { lastId, consumers: new Set(), pending: new Map() });
  if (existing === undefined) db.modified(key);
  groupChanged(context, key, "xgroup-create");
  return OK;
}

function setId(context: Context, args: Args): Reply {
  const [, , key, , idText] = args;
  checkGroupOptions(args);
  const group = groupOf(context, args);
  if (idText === "$") group.lastId = streamOf(context, args).lastId;
  else group.lastId = idText === "-" || idText === "+" ? parseBound(idText, "start") : parseId(idText);
  groupChanged(context, key, "xgroup-setid");
  return OK;
}

function destroy(context: Context, args: Args): Reply {
  if (!streamOf(context, args).groups.delete(args[3])) return 0;
  groupChanged(context, args[2], "xgroup-destroy");
  return 1;
}

function deleteConsumer(context: Context, args: Args): Reply {
  const { consumers, pending } = groupOf(context, args);
  if (!consumers.delete(args[4])) return 0;
  groupChanged(context, args[2], "xgroup-delconsumer");
  return countWhere([...pending], ([id, { consumer }]) => consumer === args[4] && pending.delete(id));
}

function acknowledge(context: Context, [, key, name, ...texts]: Args): Reply {
  const group = context.db.read(key, "stream")?.groups.get(name);
  if (group === undefined) return 0;
  const ids = texts.map((text) => parseId(text));
  const acknowledged = countWhere(ids, (id) => group.pending.delete(id));
  if (acknowledged > 0) groupChanged(context, key);
  return acknowledged;
}

function summarize(group: ConsumerGroup): Reply {
  const all = pendingInOrder(group);
  const ids = all.map(([id]) => formatId(id));
  if (ids.length === 0) return [0, null, null, NULL_ARRAY];
  const names = [...new Set(all.map(([, { consumer }]) => consumer))].sort();
  const counts = names.map((name) => [name, String(countWhere(all, ([, { consumer }]) => consumer === name))]);
  return [ids.length, ids[0] ?? null, ids.at(-1) ?? null, counts];
}

function listPending(context: Context, args: Args): Reply {
  const { now } = context.server;
  if (args.length === 3) return summarize(findGroup(context, args[1], args[2]).group);
  if (args.length < 6 || args.length > 9) throw SYNTAX_ERROR;
  const hasIdle = args[3].toUpperCase() === "IDLE";
  const minIdleMs = hasIdle ? parseInteger(args[4]) : 0;
  const [startText = "", endText = "", countText, wanted] = args.slice(hasIdle ? 5 : 3);
  if (countText === undefined) throw SYNTAX_ERROR;
  const count = Math.max(0, parseInteger(countText));
  const [start, end] = [parseBound(startText, "start"), parseBound(endText, "end")];
  return pendingInOrder(findGroup(context, args[1], args[2]).group)
    .filter(([id, { consumer }]) => id >= start && id <= end && consumer === (wanted ?? consumer))
    .filter(([, { at }]) => isIdle(now - at, minIdleMs))
    .slice(0, count)
    .map(([id, delivery]) => [formatId(id), delivery.consumer, Math.max(0, now - delivery.at), delivery.count]);
}

/** Zero asks nothing, even of a delivery that a clock jump has put in the future. */
const isIdle = (idleMs: number, minIdleMs: number) => minIdleMs === 0 || idleMs >= minIdleMs;

const parseMinIdleMs = (args: Args) =>
  Math.max(0, parseInteger(args[4], `ERR Invalid min-idle-time argument for ${args[0].toUpperCase()}`));

interface ClaimOptions {
  minIdleMs: number;
  at: number;
  count?: number;
  justId?: boolean;
  force?: boolean;
  lastId?: StreamId;
}

/** Hands one entry to the consumer that the command names. Answers its reply, or why there is none. */
function claimOne(context: Context, [, key, name, consumer]: Args, id: StreamId, options: ClaimOptions) {
  const { stream, group } = findGroup(context, key, name);
  const entry = stream.find(id);
  const delivery = group.pending.get(id);
  if (entry === undefined) {
    if (group.pending.delete(id)) groupChanged(context, key);
    return "deleted";
  }
  if (delivery ? !isIdle(context.server.now - delivery.at, options.minIdleMs) : !options.force) return "kept";
  const count = options.count ?? (delivery?.count ?? 1) + (options.justId ? 0 : 1);
  group.pending.set(id, { consumer, at: options.at, count });
  groupChanged(context, key);
  return { reply: options.justId ? formatId(id) : entryReply(entry) };
}

function parseClaimOptions(args: Args, start: number, now: number, minIdleMs: number): ClaimOptions {
  const options: ClaimOptions = { minIdleMs, at: now };
  for (let at = start; at < args.length; at++) {
    const word = args[at]?.toUpperCase();
    const hasValue = at + 1 < args.length;
    const integer = () => parseInteger(args[++at] ?? "", `ERR Invalid ${word} option argument for XCLAIM`);
    if (word === "FORCE") options.force = true;
    else if (word === "JUSTID") options.justId = true;
    else if (word === "IDLE" && hasValue) options.at = now - integer();
    else if (word === "TIME" && hasValue) options.at = integer();
    else if (word === "RETRYCOUNT" && hasValue) options.count = integer();
    else if (word === "LASTID" && hasValue) options.lastId = parseId(args[++at] ?? "");
    else throw new Refusal(`ERR Unrecognized XCLAIM option '${args[at]}'`);
  }
  if (options.at < 0 || options.at > now) options.at = now;
  if ((options.count ?? 0) < 0) delete options.count;
  return options;
}

function claim(context: Context, args: Args): Reply {
  const [, key, name, consumer] = args;
  const { group } = findGroup(context, key, name);
  const minIdleMs = parseMinIdleMs(args);
  const ids: StreamId[] = [];
  for (let id = toId(args[5] ?? ""); id !== undefined; id = toId(args[5 + ids.length] ?? "")) ids.push(id);
  const options = parseClaimOptions(args, 5 + ids.length, context.server.now, minIdleMs);
  if (options.lastId !== undefined && options.lastId > group.lastId) {
    group.lastId = options.lastId;
    groupChanged(context, key);
  }
  addConsumer(context, key, group, consumer);
  return ids.flatMap((id) => {
    const outcome = claimOne(context, args, id, options);
    return typeof outcome === "string" ? [] : [outcome.reply];
  });
}

function autoClaim(context: Context, args: Args): Reply {
  const [, key, name, consumer] = args;
  const options: ClaimOptions = { minIdleMs: parseMinIdleMs(args), at: context.server.now };
  const start = parseBound(args[5] ?? "", "start");
  let count = 100;
  for (let at = 6; at < args.length; at++) {
    const word = args[at]?.toUpperCase();
    if (word === "JUSTID") options.justId = true;
    else if (word === "COUNT" && at + 1 < args.length) count = parseCount(args[++at] ?? "", "ERR COUNT must be > 0", 1);
    else throw SYNTAX_ERROR;
  }
  const { group } = findGroup(context, key, name);
  addConsumer(context, key, group, consumer);
  const ids = pendingInOrder(group).flatMap(([id]) => (id >= start ? [id] : []));
  const [claimed, deleted]: [Reply[], Reply[]] = [[], []];
  let looked = 0;
  // Redis looks at no more than ten times as many as it is asked for.
  for (const id of ids.slice(0, count * 10)) {
    if (claimed.length + deleted.length === count) break;
    const outcome = claimOne(context, args, id, options);
    if (outcome === "deleted") deleted.push(formatId(id));
    else if (outcome !== "kept") claimed.push(outcome.reply);
    looked++;
  }
  return [formatId(ids[looked] ?? 0n), claimed, deleted];
}

function createConsumer(context: Context, args: Args): Reply {
  return Number(enrol(context, args[2], groupOf(context, args), args[4]));
}

export const streamGroupCommands: CommandGroup = {
  "xgroup|create": writeCommand(-5, create, { denyOom: true }),
  "xgroup|setid": writeCommand(-5, setId),
  "xgroup|destroy": writeCommand(4, destroy),
  "xgroup|createconsumer": writeCommand(5, createConsumer, { denyOom: true }),
  "xgroup|delconsumer": writeCommand(5, deleteConsumer),
  xack: writeCommand(-4, acknowledge),
  xpending: command(-3, listPending),
  xclaim: writeCommand(-6, claim),
  xautoclaim: writeCommand(-6, autoClaim),
};
