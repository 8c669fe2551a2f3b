import pLimit from "p-limit";
import type { KeyState } from "../../model/keys.js";
import type { TappedRequest } from "./dialect.js";
import type { RealServer } from "./server.js";

/** Looks at a server after each command that is no handshake. */
export interface KeyTracker {
  /** Whether the commands belong in the history. */
  readonly reports: boolean;
  /** Whether only the machine can make a command slow now, so that a slow one is a stall. */
  readonly isPrompt?: boolean;
  /** What the command that has the turn did to the keys. */
  changes(request: TappedRequest, client: string, time: number): Promise<KeyState[]>;
  /** Notes what the server did of its own accord, where a key's end cannot be told beforehand. */
  catchUp?(): Promise<void>;
  /** Whether a command that is slow to answer waits for another, and is not just slow. */
  isWaiting?(request: TappedRequest): Promise<boolean>;
  /** Which client opened each session, where there are sessions. */
  readonly owners?: Map<string, string>;
}

export const UNREPORTED: KeyTracker = { reports: false, changes: async () => [] };

export type Turn = <Value>(work: () => Value | Promise<Value>) => Promise<Value>;

/** A server as the taps see it. */
export class ServerEndpoint {
  /**
   * While `electing` it answers handshakes, and other commands wait. While `isolated` from the other members it
   * answers what it can alone. Writes then wait in the tap, so that each lands in a turn of its own.
   */
  state: "running" | "stalled" | "stopped" | "electing" | "isolated" = "running";
  readonly connections = new Set<{ readonly client: string; close(): void }>();
  /** The ports of the proxies by which other servers reach it. */
  readonly proxyPorts: number[] = [];
  isSentinel = false;
  private isOnItsSide: (client: string) => boolean = () => true;

  constructor(
    public server: RealServer,
    public tracker: KeyTracker,
    /** Commands and effects take turns, so that each change of the keys has one author. */
    readonly turn: Turn = pLimit(1),
  ) {}

  /** Whether a server that tells of this port means this one. */
  isKnownBy(port: number): boolean {
    return port === this.server.peerPort || this.proxyPorts.includes(port);
  }

  /** Told who has connected, before anything of theirs runs. */
  meet?(client: string): void;

  /** It hangs up on any other client. */
  admits(client: string): boolean {
    return this.state !== "stopped" && this.isOnItsSide(client);
  }

  admitOnly(isOnItsSide: (client: string) => boolean): void {
    this.isOnItsSide = isOnItsSide;
    this.hangUp();
  }

  async kill(): Promise<void> {
    this.state = "stopped";
    const dead = this.server.kill();
    this.hangUp();
    await dead;
  }

  private hangUp(): void {
    for (const connection of this.connections) if (!this.admits(connection.client)) connection.close();
  }
}
