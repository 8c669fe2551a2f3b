import type { Reply } from "../resp.js";
import type { Peer } from "./contract.js";
import { type Database, KeyRefs } from "./database.js";

/** What a server keeps for one connection. */
export class RedisClient {
  protocol: 2 | 3 = 2;
  name: string | null = null;
  /** True after QUIT, and after `Peer.unblocked` where the server also hangs up. */
  quitting = false;
  /** It is `doomed` if a command was rejected while queueing, so that EXEC will run nothing. */
  transaction: { queue: string[][]; doomed: boolean } | undefined;
  watchBroken = false;
  /** In a Cluster, the slot of the command that runs, if it has keys. */
  slot: number | undefined;
  readonly watched = new KeyRefs();
  readonly channels = new Set<string>();
  readonly patterns = new Set<string>();
  readonly shardChannels = new Set<string>();

  constructor(
    readonly id: number,
    public db: Database,
    readonly peer: Peer,
  ) {}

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

  push(items: Reply[]): void {
    this.peer.push({ kind: "push", items });
  }
}
