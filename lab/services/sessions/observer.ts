/** Something that a lock may consist of: a key, a node, a row, or a lock that is held. */
export interface StoredEntry {
  /** Byte strings. The value tells one holder from the next. */
  key: string;
  value: string;
  /** The session that it goes with. */
  session?: string | undefined;
  /** A row's columns that are not NULL and not in its key. */
  cells?: [name: string, value: string][] | undefined;
  /** The session that wrote it, where that may be one whose command was waiting. */
  author?: string | undefined;
}

export interface ServiceSnapshot {
  entries: StoredEntry[];
  /**
   * The living sessions, at least those that have or had an entry, and how long each lasts in silence; null if only a
   * disconnection ends it. Read after the entries, so that an entry that went with its session is never taken for deleted.
   */
  sessions: Map<string, number | null>;
  /** What changes at each election, where a leader that is merely slow can be deposed. */
  term?: string | undefined;
}

/** The lab's own client, which no fault touches. A call that rejects is made again, for up to 15 s. */
export interface Observer {
  /** As fresh as anything that any member has told a client. It rejects while the service cannot answer. */
  look(): Promise<ServiceSnapshot>;
  /** What an operator would do to free the lock. */
  delete(entries: StoredEntry[]): Promise<void>;
  endSession(session: string): Promise<void>;
  /** Whether the session's command waits for another client, or sleeps. */
  isWaiting?(session: string): Promise<boolean>;
  /** The leader's place among the observed members. Only a service that has `leader-loss` is asked. */
  leader?(): Promise<number>;
  close(): void;
}

/**
 * `ports` are those of the members that reach a majority, on loopback, and a look waits for the first to catch up.
 * A new observer is made whenever they change or restart.
 */
export type Observe = (ports: number[]) => Observer;
