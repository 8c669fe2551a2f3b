import type { Reply } from "../../resp.js";
import type { ScriptHost } from "../lua/script.js";
import { Refusal, replyToRefusal, Unsupported } from "../refusal.js";
import type { ServerState } from "../state.js";
import type { Args, Context, FindCommand, RedisCommand } from "./command.js";
import { OUT_OF_MEMORY, READ_ONLY } from "./lasting-errors.js";
import { route } from "./slots.js";
import { immediate } from "./transactions.js";

/** The server as one run of a script or a function sees it. */
export class ScriptContext implements Context, ScriptHost {
  readonly server: ServerState;
  readonly client;
  readonly random;
  readonly mayBlock = false;
  /** Its writes go to the replica only once it has ended, so its own WAIT covers nothing. */
  readonly offsetWritten = 0;
  db;
  protocol: 2 | 3 = 2;
  private readonly readOnly: boolean;
  private slot: number | undefined;
  private hasWritten = false;

  /** Throws the refusal for a script whose flags forbid this run. One without a shebang has no flags. */
  constructor(
    caller: Context,
    private readonly flags: readonly string[] | undefined,
    isReadOnlyCall: boolean,
    private readonly findCommand: FindCommand,
  ) {
    this.server = caller.server;
    this.client = caller.client;
    this.random = caller.server.random;
    this.db = caller.db;
    this.slot = caller.client.slot;
    this.readOnly = isReadOnlyCall || flags?.includes("no-writes") === true;
    if (flags !== undefined) checkFlags(this.server, flags, isReadOnlyCall);
  }

  call(words: string[]): Reply {
    const args = words as Args;
    try {
      return immediate(this.admit(args).run(this, args));
    } catch (thrown) {
      return replyToRefusal(thrown, this);
    }
  }

  lacks(what: string): void {
    this.server.host.lacks(what);
  }

  private admit(args: Args): RedisCommand {
    const command = this.find(args);
    const { server } = this;
    if (command.noScript) throw new Refusal("ERR This Redis command is not allowed from script");
    // Publishing counts as a write here, because it is replicated.
    if (this.readOnly && (command.writes || command.name.endsWith("publish"))) {
      throw new Refusal("ERR Write commands are not allowed from read-only scripts.");
    }
    if (command.writes && server.isReplica) throw READ_ONLY;
    // Once a script has begun to write, Redis lets it finish.
    if (server.lastingError === "OOM" && command.denyOom && !this.hasWritten && this.flags === undefined) {
      throw OUT_OF_MEMORY;
    }
    this.hasWritten ||= command.writes;
    this.checkSlot(command, args);
    return command;
  }

  private find(args: Args): RedisCommand {
    try {
      return this.findCommand(args);
    } catch (thrown) {
      if (thrown instanceof Unsupported || !(thrown instanceof Refusal)) throw thrown;
      throw new Refusal(
        thrown.text.startsWith("ERR wrong number")
          ? "ERR Wrong number of args calling Redis command from script"
          : "ERR Unknown Redis command called from script",
      );
    }
  }

  private checkSlot(command: RedisCommand, args: Args): void {
    const { host, lastingError } = this.server;
    if (host.cluster === undefined) return;
    const found = route([{ command, args }], host.cluster, lastingError === "CLUSTERDOWN");
    // Redis 8.8 overlooks its keys here, and would write them where no client can read them.
    if (command.name === "msetex") {
      if (found.kind === "here") return;
      throw new Unsupported("MSETEX from a script, on keys that a client could not send it for");
    }
    switch (found.kind) {
      case "cross-slot":
        throw new Refusal(
          `ERR Command '${command.name}' in script attempted to access keys that don't hash to the same slot`,
        );
      case "down":
        throw new Refusal("ERR Script attempted to execute a command while the cluster is down");
      case "moved":
        throw new Refusal("ERR Script attempted to access a non local key in a cluster node");
      case "here":
        if (found.slot === undefined || (this.flags?.includes("allow-cross-slot-keys") ?? true)) return;
        this.slot ??= found.slot;
        if (this.slot === found.slot) return;
        throw new Refusal("ERR Script attempted to access keys that do not hash to the same slot");
    }
  }
}

function checkFlags({ mode }: ServerState, flags: readonly string[], isReadOnlyCall: boolean): void {
  if (mode === "cluster" && flags.includes("no-cluster")) {
    throw new Refusal("ERR Can not run script on cluster, 'no-cluster' flag is set.");
  }
  if (isReadOnlyCall && !flags.includes("no-writes")) {
    throw new Refusal("ERR Can not execute a script with write flag using *_ro command.");
  }
}

/** Splits the words after the count of keys into KEYS and ARGV. */
export function keysAndArguments(args: Args, keyCount: number): [keys: string[], args: string[]] {
  if (keyCount > args.length - 3) throw new Refusal("ERR Number of keys can't be greater than number of args");
  if (keyCount < 0) throw new Refusal("ERR Number of keys can't be negative");
  return [args.slice(3, 3 + keyCount), args.slice(3 + keyCount)];
}
