import { errorReply, isError, type Reply } from "../resp.js";
import type { Args, Command, Context } from "./commands/command.js";
import { findCommand } from "./commands/table.js";
import { BLOCKED, type Outcome, type Peer, type Session } from "./contract.js";
import { type Database, type KeyRef, KeyRefs } from "./database.js";
import { checkState } from "./lasting-errors.js";
import { Lack, Refusal, replyToRefusal } from "./refusal.js";
import { type Call, complaintOf, route } from "./slots.js";
import type { ServerState } from "./state.js";

const QUEUED: Reply = { kind: "status", text: "QUEUED" };

export interface Transaction {
  queue: Call[];
  /** A command was rejected while queueing, so EXEC will run nothing. */
  doomed: boolean;
}

/** One connection. It is also the context of the commands that it runs directly. */
export class Client implements Session, Context {
  readonly id: number;
  db: Database;
  protocol: 2 | 3 = 2;
  name: string | null = null;
  quitting = false;
  mayBlock = true;
  transaction: Transaction | undefined;
  watchBroken = false;
  offsetWritten = 0;
  /** In a Cluster, the slot of the command that runs, if it has keys. */
  slot: number | undefined;
  readonly watched = new KeyRefs();
  readonly channels = new Set<string>();
  readonly patterns = new Set<string>();
  readonly shardChannels = new Set<string>();

  constructor(
    readonly server: ServerState,
    readonly peer: Peer,
  ) {
    this.id = ++server.lastClientId;
    this.db = server.database(0);
  }

  get client(): Client {
    return this;
  }

  get inTransaction(): boolean {
    return this.transaction !== undefined;
  }

  get subscriptions(): number {
    return this.channels.size + this.patterns.size + this.shardChannels.size;
  }

  /** RESP2 cannot tell a message from a reply, so it allows a subscriber only a few commands. */
  get onlyListens(): boolean {
    return this.protocol === 2 && this.subscriptions > 0;
  }

  execute(words: string[]): Outcome {
    const { server } = this;
    const args = words as Args;
    let command: Command;
    try {
      command = findCommand(args);
      const redirection = this.redirect(command, args);
      if (redirection !== undefined) return redirection;
      this.admit(command, args);
    } catch (thrown) {
      return this.reject(args, replyToRefusal(thrown, server.host));
    }
    if (this.transaction !== undefined && command.inMulti !== "runs") {
      if (!this.transaction.doomed && !this.watchBroken) this.transaction.queue.push({ command, args });
      return QUEUED;
    }
    server.now = server.host.now();
    const outcome = this.run(command, args);
    if (server.commit()) this.offsetWritten = server.replication.offset;
    if (outcome !== BLOCKED) server.serveBlocked();
    return outcome;
  }

  push(items: Reply[]): void {
    this.peer.push({ kind: "push", items });
  }

  run(command: Command, args: Args): Outcome {
    try {
      return command.run(this, args);
    } catch (thrown) {
      return replyToRefusal(thrown, this.server.host);
    }
  }

  unwatch(): KeyRef[] {
    this.watchBroken = false;
    this.server.watchers.delete(this);
    return this.watched.take();
  }

  discardTransaction(): void {
    this.transaction = undefined;
    this.unwatch();
  }

  close(): void {
    this.discardTransaction();
    this.channels.clear();
    this.patterns.clear();
    this.shardChannels.clear();
    this.server.subscribers.delete(this);
    this.server.blocked.forget(this);
  }

  /** EXEC is judged together with all that it would run. */
  private callsOf(command: Command, args: Args): Call[] {
    return [{ command, args }, ...(command.name === "exec" ? (this.transaction?.queue ?? []) : [])];
  }

  private redirect(command: Command, args: Args): Reply | undefined {
    const { host, lastingError } = this.server;
    if (host.cluster === undefined) return undefined;
    const found = route(this.callsOf(command, args), host.cluster, lastingError === "CLUSTERDOWN");
    if (found.kind === "here") {
      this.slot = found.slot;
      return undefined;
    }
    if (command.name === "exec") this.discardTransaction();
    else if (this.transaction !== undefined) this.transaction.doomed = true;
    return errorReply(complaintOf(found));
  }

  private admit(command: Command, args: Args): void {
    const { server } = this;
    const state = server.lastingError;
    // A subscriber hears of its own limits first only while the server loads.
    const isOutranked = state === "LOADING" && this.onlyListens && !command.whileSubscribed;
    if (state !== undefined && !isOutranked) checkState(server, this.callsOf(command, args));
    if (this.onlyListens && !command.whileSubscribed) {
      const allowed = "only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context";
      throw new Refusal(`ERR Can't execute '${command.name}': ${allowed}`);
    }
    if (this.transaction !== undefined && command.inMulti === "lacking") {
      throw new Lack(`${command.name.toUpperCase()} inside MULTI`);
    }
  }

  private reject(args: Args, reply: Reply): Reply {
    if (this.transaction !== undefined) this.transaction.doomed = true;
    if (args[0]?.toLowerCase() !== "exec" || !isError(reply)) return reply;
    this.discardTransaction();
    return errorReply(`EXECABORT Transaction discarded because of: ${reply.text.replace(/^ERR /, "")}`);
  }
}
