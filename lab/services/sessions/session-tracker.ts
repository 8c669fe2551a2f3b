import type { KeyState } from "../../model/keys.js";
import type { TappedRequest } from "../contract/dialect.js";
import type { KeyTracker } from "../contract/endpoint.js";
import type { ServiceSnapshot, StoredEntry } from "./observer.js";

type Known = StoredEntry & { writer: string; sessionMs: number | null | undefined };

interface SnapshotSource {
  look(): Promise<ServiceSnapshot>;
  isWaiting(session: string): Promise<boolean>;
  now(): number;
  lapsed(time: number, keys: string[]): void;
}

/** A story tells of a session's end before the command that found it ended. */
const JUST_BEFORE_MS = 0.001;

const isSame = (first: StoredEntry, second: StoredEntry | undefined): boolean =>
  first.value === second?.value && first.session === second.session;

const gone = (key: string): KeyState => ({ key, type: "none", items: [], expiresAt: null });

/** Tells what each command did to a service's entries, and what went with a session, by comparing snapshots. */
export class SessionTracker implements KeyTracker {
  readonly reports = true;
  readonly owners = new Map<string, string>();
  /** The entries that the history has. One that a command still waiting has made is left for that command. */
  private readonly known = new Map<string, Known>();

  constructor(private readonly source: SnapshotSource) {}

  get hasSessions(): boolean {
    return [...this.known.values()].some(({ session }) => session !== undefined);
  }

  entriesOf(keys: readonly string[]): StoredEntry[] {
    return keys.flatMap((key) => this.known.get(key) ?? []);
  }

  async catchUp(): Promise<void> {
    const time = this.source.now();
    this.dropLapsed(await this.source.look(), time);
  }

  async isWaiting({ session }: TappedRequest): Promise<boolean> {
    return session === undefined || this.source.isWaiting(session);
  }

  async changes(request: TappedRequest, client: string, time: number): Promise<KeyState[]> {
    const { kind } = request;
    const renews = kind === "renew" || request.alsoRenews;
    const snapshot = await this.source.look();
    this.dropLapsed(snapshot, time - JUST_BEFORE_MS, request);
    const changes = new Map<string, KeyState>();
    const entries = new Map(snapshot.entries.map((entry) => [entry.key, entry]));
    const isOwn = ({ session, author = session }: StoredEntry): boolean => {
      if (session !== undefined && request.session !== undefined) return session === request.session;
      return author !== undefined && this.owners.has(author) ? this.owners.get(author) === client : kind === "write";
    };
    for (const [key, old] of this.known) {
      const entry = entries.get(key);
      if (isSame(old, entry)) {
        if (renews && old.writer === client && old.session !== undefined) changes.set(key, stateOf(old));
      } else if (kind === "write" && (entry?.author === undefined || isOwn(entry))) {
        this.known.delete(key);
        changes.set(key, gone(key));
      }
    }
    for (const entry of snapshot.entries) {
      const sessionMs = entry.session === undefined ? undefined : snapshot.sessions.get(entry.session);
      const isDying = entry.session !== undefined && sessionMs === undefined;
      if (this.known.has(entry.key) || isDying || !isOwn(entry)) continue;
      const written = { ...entry, writer: client, sessionMs };
      this.known.set(entry.key, written);
      changes.set(entry.key, stateOf(written));
    }
    return [...changes.values()];
  }

  /** Forgets what a fault took, and gives what is left. */
  without(lost: (entry: Known) => boolean): KeyState[] {
    for (const [key, entry] of this.known) if (lost(entry)) this.known.delete(key);
    return [...this.known.values()].map((entry) => stateOf(entry));
  }

  /** The end of a session is nobody's doing, and the history is told of it. */
  private dropLapsed({ sessions, entries }: ServiceSnapshot, time: number, request?: TappedRequest): void {
    const lapsed: string[] = [];
    for (const [key, { session }] of this.known) {
      if (session === undefined || session === request?.ends) continue;
      const isThere = entries.some((entry) => entry.key === key && entry.session === session);
      // A session that is ending may lose its entries before it leaves the list.
      const isEnding = !isThere && (request?.session ?? session) !== session;
      if (isEnding || !sessions.has(session)) lapsed.push(key);
    }
    for (const key of lapsed) this.known.delete(key);
    if (lapsed.length > 0) this.source.lapsed(time, lapsed);
  }
}

const stateOf = ({ key, value, cells = [], sessionMs }: Known): KeyState => ({
  key,
  ...(cells.length > 0 ? { type: "hash", items: cells } : { type: "string", items: [["", value]] }),
  expiresAt: null,
  ...(sessionMs !== undefined && { sessionMs }),
});
