import { NULL_ARRAY, type Reply } from "../../resp.js";
import type { CommandResult } from "../contract.js";
import { parseInteger, parseTimeoutMs } from "../numbers.js";
import { Refusal, SYNTAX_ERROR, Unsupported } from "../refusal.js";
import { formatId, parseId, pendingInOrder, type StreamId } from "../stream.js";
import { type Args, type CommandGroup, type Context, command, writeCommand } from "./command.js";
import { enrol, findGroup, groupChanged } from "./stream-groups.js";
import { entryReply } from "./streams.js";

interface Request {
  count: number;
  timeoutMs?: number;
  reader?: { group: string; consumer: string };
  noAck?: boolean;
  keys: string[];
  ids: string[];
}

/** Answers the entries that one stream has for the client now, or nothing if it is to be left out of the reply. */
type Source = () => Reply[] | undefined;

function parseRequest(args: Args, now: number, inGroup: boolean): Request {
  const request: Request = { count: Infinity, keys: [], ids: [] };
  for (let at = 1; request.keys.length === 0; at++) {
    const word = args[at]?.toUpperCase();
    const wordsLeft = args.length - 1 - at;
    if (word === "BLOCK" && wordsLeft > 0) request.timeoutMs = parseTimeoutMs(args[++at] ?? "", now);
    else if (word === "COUNT" && wordsLeft > 0) request.count = Math.max(0, parseInteger(args[++at] ?? "")) || Infinity;
    else if (word === "STREAMS" && wordsLeft > 0) {
      if (wordsLeft % 2 === 1) throw unbalanced(inGroup);
      request.keys = args.slice(at + 1, at + 1 + wordsLeft / 2);
      request.ids = args.slice(at + 1 + wordsLeft / 2);
    } else if (word === "GROUP" && wordsLeft > 1)
      request.reader = { group: args[++at] ?? "", consumer: args[++at] ?? "" };
    else if (word === "NOACK") request.noAck = true;
    else throw word === "CLAIM" ? new Unsupported("XREADGROUP CLAIM") : SYNTAX_ERROR;
    if (!inGroup && (request.reader || request.noAck))
      throw new Refusal(`ERR The ${word} option is only supported by XREADGROUP. You called XREAD instead.`);
  }
  if (inGroup && request.reader === undefined) throw new Refusal("ERR Missing GROUP option for XREADGROUP");
  return request;
}

function unbalanced(inGroup: boolean): Refusal {
  const [name, ids] = inGroup ? ["xreadgroup", "an ID or '>'"] : ["xread", "an ID, '+', or '$'"];
  return new Refusal(`ERR Unbalanced '${name}' list of streams: for each stream key ${ids} must be specified.`);
}

function plainSource({ db, server }: Context, key: string, idText: string, { count }: Request): Source {
  const stream = db.read(key, "stream");
  if (idText === ">") {
    const cause = "can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.";
    throw new Refusal(`ERR The > ID ${cause}`);
  }
  const newest = idText === "+" ? stream?.entries.at(-1) : undefined;
  const after = idText === "$" || idText === "+" ? (stream?.lastId ?? 0n) : parseId(idText);
  return () => {
    const entry = db.peek(key, server.now);
    const entries = entry?.type === "stream" ? entry.value.between(newest?.id ?? after + 1n) : [];
    return entries.length > 0 ? entries.slice(0, count).map(entryReply) : undefined;
  };
}

function groupSource(context: Context, key: string, idText: string, request: Request): Source {
  const { group: name = "", consumer = "" } = request.reader ?? {};
  const find = () => findGroup(context, key, name, " in XREADGROUP with GROUP option");
  find();
  if (idText === "$" || idText === "+") {
    const aim =
      "you want to read the history of this consumer by specifying a proper ID, or use the > ID to get new messages";
    const verdict = `The ${idText} ID would just return an empty result set.`;
    throw new Refusal(`ERR The ${idText} ID is meaningless in the context of XREADGROUP: ${aim}. ${verdict}`);
  }
  const after = idText === ">" ? undefined : parseId(idText);

  const readNew = (): Reply[] | undefined => {
    const { stream, group } = find();
    const entries = stream.between(group.lastId + 1n).slice(0, request.count);
    if (entries.length === 0) return undefined;
    for (const { id } of entries) {
      group.lastId = id;
      if (!request.noAck) group.pending.set(id, { consumer, at: context.server.now, count: 1 });
    }
    groupChanged(context, key);
    return entries.map(entryReply);
  };

  const readAgain = (start: StreamId): Reply[] => {
    const { stream, group } = find();
    const own = pendingInOrder(group).filter(([id, delivery]) => id > start && delivery.consumer === consumer);
    return own.slice(0, request.count).map(([id, { count }]) => {
      const entry = stream.find(id);
      if (entry === undefined) return [formatId(id), NULL_ARRAY];
      group.pending.set(id, { consumer, at: context.server.now, count: count + 1 });
      return entryReply(entry);
    });
  };

  return () => {
    enrol(context, key, find().group, consumer);
    return after === undefined ? readNew() : readAgain(after);
  };
}

function read(context: Context, args: Args, inGroup: boolean): CommandResult {
  const { server, client } = context;
  const request = parseRequest(args, server.now, inGroup);
  const { keys, ids, timeoutMs } = request;
  const sources = keys.map((key, index) =>
    (inGroup ? groupSource : plainSource)(context, key, ids[index] ?? "", request),
  );
  const attempt = (): Reply | undefined => {
    const found = keys.flatMap((key, index) => {
      const entries = sources[index]?.();
      return entries === undefined ? [] : [[key, entries]];
    });
    if (found.length === 0) return undefined;
    // Another of its keys may have got another type while it waited.
    for (const key of keys) context.db.read(key, "stream");
    return context.protocol === 3 ? { kind: "map", items: found.flat() } : found;
  };
  const reply = attempt();
  if (reply !== undefined || timeoutMs === undefined || !context.mayBlock) return reply ?? NULL_ARRAY;
  return server.blocked.block(client, { timeoutMs, onKeys: true, attempt, onTimeout: () => NULL_ARRAY });
}

export const streamReadCommands: CommandGroup = {
  xread: command(-4, (context, args) => read(context, args, false)),
  xreadgroup: writeCommand(-7, (context, args) => read(context, args, true)),
};
