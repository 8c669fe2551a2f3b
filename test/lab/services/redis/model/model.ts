import type { ServerHost } from "../../../../../lab/services/redis/model/contract.js";
import { loadLua } from "../../../../../lab/services/redis/model/lua/lua.js";
import { RedisModel } from "../../../../../lab/services/redis/model/server.js";
import { describeReply, type Reply } from "../../../../../lab/services/redis/resp.js";

const lua = await loadLua();

export const START = 1_900_000_000_000;

/** A model server on a host that the test controls. */
export class Model implements ServerHost {
  readonly server = new RedisModel(this, lua);
  readonly lacked: string[] = [];
  readonly timers = new Set<{ ms: number; run: () => void }>();
  clock = START;
  replicate: ServerHost["replicate"];
  cluster: ServerHost["cluster"];

  now(): number {
    return this.clock;
  }

  after(ms: number, run: () => void): () => void {
    const timer = { ms, run };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  lacks(what: string): void {
    this.lacked.push(what);
  }

  fireTimers(): void {
    for (const timer of [...this.timers]) if (this.timers.delete(timer)) timer.run();
  }

  /** A client that sees replies as a history would show them. `inbox` gets pushes and late replies. */
  connect() {
    const inbox: string[] = [];
    const receive = (reply: Reply) => inbox.push(describeReply(reply));
    const session = this.server.connect({ push: receive, unblocked: receive });
    const send = (line: string | string[]) => {
      const outcome = session.execute(typeof line === "string" ? line.split(" ") : line);
      return typeof outcome === "symbol" ? outcome : describeReply(outcome);
    };
    return { session, inbox, send, evaluate: (script: string) => send(["EVAL", script, "0"]) };
  }
}
