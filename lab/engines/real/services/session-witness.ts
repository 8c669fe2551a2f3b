import type { KeyState } from "../../../model/keys.js";
import type { Request } from "../links/dialect.js";
import type { Witness } from "../nodes/endpoint.js";
import type { Entry, Sighting } from "./contract.js";

type Known = Entry & { writer: string; sessionMs: number | null | undefined };

export interface Lookout {
  look(): Promise<Sighting>;
  isWaiting(session: string): Promise<boolean>;
  ttlMs: number;
  /** The wall clock at the trial's time 0. */
  epochMs(): number;
  now(): number;
  lapsed(time: number, keys: string[]): void;
}

/** A story tells of a session's end before the command that found it ended. */
const JUST_BEFORE_MS = 0.001;

const isSame = (first: Entry, second: Entry | undefined): boolean =>
  first.value === second?.value && first.session === second.session && first.expiresAt === second.expiresAt;

const gone = (key: string): KeyState => ({ key, type: "none", items: [], expiresAt: null });

/** Tells what each command did to a service's entries, and what went with a session, by comparing sightings. */
export class SessionWitness implements Witness {
  readonly reports = true;
  readonly owners = new Map<string, string>();
  /** The entries that the history has. One that a command still waiting has made is left for that command. */
  private readonly known = new Map<string, Known>();

  constructor(private readonly lookout: Lookout) {}

  get hasSessions(): boolean {
    return [...this.known.values()].some(({ session }) => session !== undefined);
  }

  entriesOf(keys: readonly string[]): Entry[] {
    return keys.flatMap((key) => this.known.get(key) ?? []);
  }

  async catchUp(): Promise<void> {
    const time = this.lookout.now();
    this.dropLapsed(await this.lookout.look(), time);
  }

  async isWaiting({ session }: Request): Promise<boolean> {
    return session === undefined || this.lookout.isWaiting(session);
  }

  async changes(request: Request, client: string, time: number): Promise<KeyState[]> {
    const { kind } = request;
    const renews = kind === "renew" || request.alsoRenews;
    const sighting = await this.lookout.look();
    this.dropLapsed(sighting, time - JUST_BEFORE_MS, request);
    const changes = new Map<string, KeyState>();
    const entries = new Map(sighting.entries.map((entry) => [entry.key, entry]));
    const isOwn = ({ session, author = session }: Entry): boolean => {
      if (session !== undefined && request.session !== undefined) return session === request.session;
      return author !== undefined && this.owners.has(author) ? this.owners.get(author) === client : kind === "write";
    };
    for (const [key, old] of this.known) {
      const entry = entries.get(key);
      if (isSame(old, entry)) {
        if (renews && old.writer === client && old.session !== undefined) changes.set(key, this.stateOf(old));
      } else if (kind === "write" && (entry?.author === undefined || isOwn(entry))) {
        this.known.delete(key);
        changes.set(key, gone(key));
      }
    }
    for (const entry of sighting.entries) {
      const sessionMs = entry.session === undefined ? undefined : sighting.sessions.get(entry.session);
      const isDying = entry.session !== undefined && sessionMs === undefined;
      if (this.known.has(entry.key) || isDying || !isOwn(entry)) continue;
      const written = { ...entry, writer: client, sessionMs };
      this.known.set(entry.key, written);
      changes.set(entry.key, this.stateOf(written));
    }
    return [...changes.values()];
  }

  /** Forgets what a fault took, and gives what is left. */
  without(lost: (entry: Known) => boolean): KeyState[] {
    for (const [key, entry] of this.known) if (lost(entry)) this.known.delete(key);
    return [...this.known.values()].map((entry) => this.stateOf(entry));
  }

  /** Running out is nobody's doing. The history knows of an expiry already, and is told of a session's end. */
  private dropLapsed({ sessions, entries, now = 0 }: Sighting, time: number, request?: Request): void {
    const lapsed: string[] = [];
    for (const [key, old] of this.known) {
      const { session, expiresAt = Infinity, stampedAt = Infinity } = old;
      const isThere = entries.some((entry) => entry.key === key && entry.session === session);
      // A session that is ending may lose its entries before it leaves the list.
      const isEnding = !isThere && (request?.session ?? session) !== session;
      const hasLapsed = session !== undefined && session !== request?.ends && (isEnding || !sessions.has(session));
      // Whoever sweeps an old stamp away has released nothing, even if it is another call on the same client.
      const isSwept =
        stampedAt + this.lookout.ttlMs <= now && !entries.some((entry) => entry.key === key && isSame(old, entry));
      if (hasLapsed || isSwept) lapsed.push(key);
      if (hasLapsed || isSwept || (!isThere && expiresAt <= now)) this.known.delete(key);
    }
    if (lapsed.length > 0) this.lookout.lapsed(time, lapsed);
  }

  private stateOf({ key, value, expiresAt, sessionMs, stampedAt }: Known): KeyState {
    return {
      key,
      type: "string",
      items: [["", value]],
      expiresAt: expiresAt === undefined ? null : expiresAt - this.lookout.epochMs(),
      ...(sessionMs !== undefined && { sessionMs }),
      ...(stampedAt !== undefined && { sessionMs: this.lookout.ttlMs }),
    };
  }
}
