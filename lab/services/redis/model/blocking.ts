import type { Reply } from "../resp.js";
import type { RedisClient } from "./client.js";
import { BLOCKED, type ServerHost } from "./contract.js";
import { replyToRefusal } from "./refusal.js";

export interface Wait {
  /** Zero waits for ever. */
  timeoutMs: number;
  /** False where it waits for replicas. */
  onKeys: boolean;
  /** Finishes the command if it can be finished now. */
  attempt(): Reply | undefined;
  onTimeout(): Reply;
}

/** The clients whose command has blocked, longest waiting first. */
export class BlockedClients {
  private readonly waits = new Map<RedisClient, { wait: Wait; cancelTimer: (() => void) | undefined }>();

  constructor(private readonly host: ServerHost) {}

  get any(): boolean {
    return this.waits.size > 0;
  }

  block(client: RedisClient, wait: Wait): typeof BLOCKED {
    const timeOut = () => {
      if (this.waits.get(client)?.wait !== wait) return;
      this.waits.delete(client);
      client.peer.unblocked(wait.onTimeout());
    };
    const cancelTimer = wait.timeoutMs > 0 ? this.host.after(wait.timeoutMs, timeOut) : undefined;
    this.waits.set(client, { wait, cancelTimer });
    return BLOCKED;
  }

  forget(client: RedisClient): void {
    this.waits.get(client)?.cancelTimer?.();
    this.waits.delete(client);
  }

  /** Gives up the chosen waits. The caller tells their clients. */
  takeWhere(chosen: (wait: Wait) => boolean): RedisClient[] {
    const clients = [...this.waits].filter(([, { wait }]) => chosen(wait)).map(([client]) => client);
    for (const client of clients) this.forget(client);
    return clients;
  }

  /** Finishes the first command that can be finished. The caller delivers its reply. */
  serveNext(): { client: RedisClient; reply: Reply } | undefined {
    for (const [client, { wait }] of this.waits) {
      let reply: Reply | undefined;
      try {
        reply = wait.attempt();
      } catch (thrown) {
        reply = replyToRefusal(thrown, this.host);
      }
      if (reply === undefined) continue;
      this.forget(client);
      return { client, reply };
    }
    return undefined;
  }
}
