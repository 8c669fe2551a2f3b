import { errorReply, isError, type Reply } from "../resp.js";
import { RedisClient } from "./client.js";
import { type Args, type Context, type Invocation, type RedisCommand, runCommand } from "./commands/command.js";
import { checkState } from "./commands/lasting-errors.js";
import { errorOf, route } from "./commands/slots.js";
import { findCommand } from "./commands/table.js";
import { BLOCKED, type CommandResult, type Peer } from "./contract.js";
import { Refusal, replyToRefusal, Unsupported } from "./refusal.js";
import type { ServerState } from "./state.js";

const QUEUED: Reply = { kind: "status", text: "QUEUED" };

/** Runs the commands of one connection. It is also their context. */
export class ClientSession extends RedisClient implements Context {
  mayBlock = true;
  offsetWritten = 0;
  readonly client: RedisClient = this;

  constructor(
    readonly server: ServerState,
    peer: Peer,
  ) {
    super(++server.lastClientId, server.database(0), peer);
  }

  execute(words: string[]): CommandResult {
    const { server } = this;
    const args = words as Args;
    let command: RedisCommand;
    try {
      command = findCommand(args);
      const redirection = this.redirect(command, args);
      if (redirection !== undefined) return redirection;
      this.admit(command, args);
    } catch (thrown) {
      return this.reject(args, replyToRefusal(thrown, server.host));
    }
    if (this.transaction !== undefined && command.inMulti !== "runs") {
      if (!this.transaction.doomed && !this.watchBroken) this.transaction.queue.push(args);
      return QUEUED;
    }
    server.now = server.host.now();
    const outcome = runCommand(this, command, args);
    if (server.commit()) this.offsetWritten = server.replication.offset;
    if (outcome !== BLOCKED) server.serveBlocked();
    return outcome;
  }

  close(): void {
    this.server.forget(this);
  }

  /** EXEC is judged together with all that it would run. */
  private invocationsOf(command: RedisCommand, args: Args): Invocation[] {
    const queue = command.name === "exec" ? ((this.transaction?.queue ?? []) as Args[]) : [];
    return [{ command, args }, ...queue.map((queued) => ({ command: findCommand(queued), args: queued }))];
  }

  private redirect(command: RedisCommand, args: Args): Reply | undefined {
    const { host, lastingError } = this.server;
    if (host.cluster === undefined) return undefined;
    const found = route(this.invocationsOf(command, args), host.cluster, lastingError === "CLUSTERDOWN");
    if (found.kind === "here") {
      this.slot = found.slot;
      return undefined;
    }
    if (command.name === "exec") this.server.discardTransaction(this);
    else if (this.transaction !== undefined) this.transaction.doomed = true;
    return errorReply(errorOf(found));
  }

  private admit(command: RedisCommand, args: Args): void {
    const { server } = this;
    const state = server.lastingError;
    const isBarred = this.onlyListens && !command.whileSubscribed;
    // A subscriber hears of its own limits first only while the server loads.
    if (state !== undefined && !(state === "LOADING" && isBarred))
      checkState(server, this.invocationsOf(command, args));
    if (isBarred) {
      const allowed = "only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context";
      throw new Refusal(`ERR Can't execute '${command.name}': ${allowed}`);
    }
    if (this.transaction !== undefined && command.inMulti === "lacking") {
      throw new Unsupported(`${command.name.toUpperCase()} inside MULTI`);
    }
  }

  private reject(args: Args, reply: Reply): Reply {
    if (this.transaction !== undefined) this.transaction.doomed = true;
    if (args[0]?.toLowerCase() !== "exec" || !isError(reply)) return reply;
    this.server.discardTransaction(this);
    return errorReply(`EXECABORT Transaction discarded because of: ${reply.text.replace(/^ERR /, "")}`);
  }
}
