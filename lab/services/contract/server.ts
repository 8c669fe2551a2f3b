import type { Resource } from "../../system/scope.js";

/** One server, wherever it runs. */
export interface RealServer extends Resource {
  /** On loopback. It may change at `restart`. */
  readonly port: number;
  /** The same port as Toxiproxy dials it, which differs if the two are in a container. */
  readonly peerPort: number;
  /** Where a Cluster's node listens for the others, as Toxiproxy dials it. 0 in any other mode. */
  readonly busPort: number;
  freeze(): Promise<void>;
  thaw(): Promise<void>;
  jumpClock(byMs: number): Promise<void>;
  /** Ends it with no chance to save or say goodbye. */
  kill(): Promise<void>;
  /** Brings a killed server back with the clock that it had, and with its data or empty. */
  restart(keepData: boolean): Promise<void>;
}

export interface ServerOptions {
  /** For the launcher. It may travel as JSON. */
  mode: unknown;
  /** Whether `jumpClock` may be called. */
  jumpsClock: boolean;
  /** What to add to its machine's wall clock to get the lab's. Default 0. */
  clockOffsetMs?: number;
  /** Told if it ends of its own accord. */
  onDeath(error: Error): void;
}

/** The engine's only way to a server. It resolves when the server takes connections. */
export type StartServer = (options: ServerOptions) => Promise<RealServer>;
