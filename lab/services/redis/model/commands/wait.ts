import type { Reply } from "../../resp.js";
import type { CommandResult } from "../contract.js";
import { parseCount, parseInteger, parseTimeoutMs } from "../numbers.js";
import { Refusal } from "../refusal.js";
import { type Args, type CommandGroup, type Context, command } from "./command.js";

function onReplica(name: string, note: string): Refusal {
  const local = "writes to replicas are just local and are not propagated.";
  return new Refusal(`ERR ${name} cannot be used with replica instances. Please also note that ${note}${local}`);
}

function untilCounted(context: Context, wanted: number, timeoutMs: number, count: () => number, reply: () => Reply) {
  if (count() >= wanted || !context.mayBlock) return reply();
  const attempt = () => (count() >= wanted ? reply() : undefined);
  return context.server.blocked.block(context.client, { timeoutMs, onKeys: false, attempt, onTimeout: reply });
}

function wait(context: Context, args: Args): CommandResult {
  const { server, offsetWritten } = context;
  if (server.isReplica) {
    throw onReplica("WAIT", "since Redis 4.0 if a replica is configured to be writable (which is not the default) ");
  }
  const wanted = parseInteger(args[1]);
  const caughtUp = () => server.replication.replicasAt(offsetWritten);
  return untilCounted(context, wanted, parseTimeoutMs(args[2], server.now), caughtUp, caughtUp);
}

/** Neither the master nor its replica keeps an append-only file, so no write is ever counted. */
function waitAof(context: Context, args: Args): CommandResult {
  const { server, offsetWritten } = context;
  const local = parseInteger(args[1]);
  if (local !== 0 && local !== 1) throw new Refusal("ERR value is out of range, value must between 0 and 1");
  const wanted = parseCount(args[2]);
  const timeoutMs = parseTimeoutMs(args[3], server.now);
  if (server.isReplica) throw onReplica("WAITAOF", "");
  if (local === 1) throw new Refusal("ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.");
  const synced = () => (offsetWritten === 0 ? server.replication.replicasAt(0) : 0);
  return untilCounted(context, wanted, timeoutMs, synced, () => [0, synced()]);
}

export const waitCommands: CommandGroup = { wait: command(3, wait), waitaof: command(4, waitAof) };
