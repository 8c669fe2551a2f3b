import { NULL_ARRAY, type Reply } from "../../resp.js";
import type { CommandResult } from "../contract.js";
import { parseTimeoutSeconds } from "../numbers.js";
import { type Context, writeCommand } from "./command.js";

/** Runs `take` on the first of `keys` that holds a collection, now or once there is one. */
export function whenFilled(
  context: Context,
  type: "list" | "zset",
  keys: readonly string[],
  timeout: string,
  take: (key: string) => Reply,
  empty = NULL_ARRAY,
): CommandResult {
  const { db, server, client } = context;
  const timeoutMs = parseTimeoutSeconds(timeout, server.now);
  const takeFirst = () => {
    const filled = keys.find((key) => db.read(key, type) !== undefined);
    return filled === undefined ? undefined : take(filled);
  };
  const reply = takeFirst();
  if (reply !== undefined || !context.mayBlock) return reply ?? empty;
  // Redis runs the whole command again, so an earlier key that now has another type fails it.
  const attempt = () => (keys.some((key) => db.peek(key, server.now)?.type === type) ? takeFirst() : undefined);
  return server.blocked.block(client, { timeoutMs, onKeys: true, attempt, onTimeout: () => NULL_ARRAY });
}

/** BLPOP and its like, which answer the key and then what they took from it. */
export const popWhenFilled = (type: "list" | "zset", pop: (db: Context["db"], key: string) => Reply[]) =>
  writeCommand(-3, (context, args) =>
    whenFilled(context, type, args.slice(1, -1), args.at(-1) ?? "", (key) => [key, ...pop(context.db, key)]),
  );
