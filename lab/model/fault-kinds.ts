/** Servers by index, or the first few of those that granted a client's lock. */
export type Nodes = number[] | { grantedTo: string; count?: number | undefined };

interface OnClient {
  client: string;
}

interface OnLinks {
  client: string;
  /** Default: the client's links to every server. */
  nodes?: Nodes | undefined;
}

interface OnServers {
  /** Default: every server. */
  nodes?: Nodes | undefined;
}

/** The errors that a Redis server gives for as long as it is in some state. */
export const LASTING_ERRORS = ["READONLY", "LOADING", "OOM", "CLUSTERDOWN"] as const;

export type LastingError = (typeof LASTING_ERRORS)[number];

/** What each kind of fault takes beside its trigger. */
export interface FaultFields {
  pause: OnClient & { forMs: number };
  kill: OnClient;
  /** The client's host dies with no FIN, so the servers keep its connections open. */
  "client-vanish": OnClient;
  /** For `forMs` (default `ms`), each message is `ms` late. What is still held then lands at once. */
  delay: OnLinks & { direction: "requests" | "replies"; ms: number; forMs?: number | undefined };
  /** Nothing passes either way, and nothing is lost: TCP delivers it when the partition heals. */
  partition: OnLinks & { forMs: number };
  /** The connections close, with a TCP reset if `abrupt`. With `forMs`, new ones get a TCP reset for that long. */
  reset: OnLinks & { abrupt?: boolean | undefined; forMs?: number | undefined };
  /** The next command on each link is not run, and gets an error. */
  "error-reply": OnLinks;
  "script-flush": OnServers;
  "server-stall": OnServers & { forMs: number };
  /**
   * The server refuses connections, or if it `vanishes` says nothing at all, not even to end those that it had.
   * It returns with its data, and without its script cache.
   */
  "server-down": OnServers & { forMs: number; vanishes?: boolean | undefined };
  /** The server is in the state that gives this error. One that is LOADING has just restarted. */
  "server-error": OnServers & { error: LastingError; forMs: number };
  "work-throws": OnClient;
  /** The caller cancels an acquire or a release: of several, the one that began last. The lock must declare `cancels`. */
  cancel: OnClient;
  "replication-lag": OnServers & { ms: number; forMs?: number | undefined };
  "server-clock-jump": OnServers & { byMs: number };
  "client-clock-jump": OnClient & { byMs: number };
  /**
   * The master dies, and its replica takes over. Standalone, that is at once, at the same address, and with a new
   * replica. Sentinel and Cluster hold an election, and do it only once. With `reachedBy`, the old master lives on,
   * cut off from all but that client.
   */
  failover: OnServers & { reachedBy?: string | undefined };
  "restart-empty": OnServers & { forMs?: number | undefined };
  eviction: OnServers;
  /** An operator deletes the keys that bear this client's marks. */
  "force-unlock": OnClient;
  /** The client's next write to the stock times out, and lands this much later. */
  "late-write": OnClient & { ms: number };
  "hung-holder": OnClient;
  /** The client loses its connections, and the server ends the sessions that bear its marks. */
  "session-loss": OnClient;
  /** The leader of three members is killed, and the other two elect one. It stays dead, so this happens once. */
  "leader-loss": OnServers;
  /** The one of three members that the client talks to is cut off from the other two. Clients still reach it. */
  "member-partition": OnClient & { forMs: number };
}

export type FaultKind = keyof FaultFields;

/** Faults that no lock is expected to survive unless it says so. */
export const DESIGN_FAULTS = [
  "server-clock-jump",
  "client-clock-jump",
  "failover",
  "restart-empty",
  "eviction",
  "force-unlock",
  "late-write",
  "hung-holder",
  "session-loss",
  "client-vanish",
] as const;

export type DesignFaultKind = (typeof DESIGN_FAULTS)[number];

export function isDesignFault(kind: string): kind is DesignFaultKind {
  return (DESIGN_FAULTS as readonly string[]).includes(kind);
}
