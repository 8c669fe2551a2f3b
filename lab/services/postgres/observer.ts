import type { Pool, QueryResultRow } from "pg";
import { toBytes } from "../../model/words.js";
import { LOOPBACK } from "../../system/sockets.js";
import { until } from "../../system/waiting.js";
import type { Observe, Observer, ServiceSnapshot, StoredEntry } from "../sessions/observer.js";
import { BACKENDS, type BackendRow, deleteRow, type PostgresState, rowsOf, STATE } from "./queries.js";
import { RowReader, type TableRow } from "./rows.js";
import { LOGIN } from "./server.js";

/** All that the user's environment could set otherwise is given, and so is what a client could set for the role. */
const OPTIONS = "-c lock_timeout=200 -c statement_timeout=0 -c timezone=UTC -c search_path=public";
const SETTINGS = { host: LOOPBACK, ...LOGIN, ssl: false, options: OPTIONS, max: 1, idleTimeoutMillis: 0 };

export const observeWith =
  (pg: typeof import("pg")): Observe =>
  ([port]) =>
    new PostgresObserver(new pg.Pool({ ...SETTINGS, port }).on("error", () => {}));

class PostgresObserver implements Observer {
  private readonly reader = new RowReader();
  private rows = new Map<string, TableRow[]>();
  /** Where each entry that is a row was last seen. */
  private readonly places = new Map<string, [table: string, place: string]>();
  /** The session of each transaction that was seen running. */
  private readonly authors = new Map<string, string | undefined>();
  private backends: BackendRow[] = [];
  /** Rows that were to be deleted while a transaction had them locked. They go as soon as it lets them. */
  private readonly condemned = new Set<string>();

  constructor(private readonly pool: Pool) {}

  async look(): Promise<ServiceSnapshot> {
    const [state] = await this.select<PostgresState>(STATE, "state");
    const { held = [], backends = [], tables = [] } = state ?? {};
    const rows = new Map<string, TableRow[]>();
    for (const { name, isLocked } of tables)
      rows.set(name, isLocked ? (this.rows.get(name) ?? []) : await this.select<TableRow>(rowsOf(name)));
    this.rows = rows;

    const entries: StoredEntry[] = held.map(({ key, session }) => ({ key: toBytes(key), value: session, session }));
    this.places.clear();
    for (const table of tables) {
      for (const { place, xid, entry } of this.reader.entriesOf(table, rows.get(table.name) ?? [])) {
        this.places.set(entry.key, [table.name, place]);
        if (!this.condemned.has(entry.key)) entries.push({ ...entry, author: this.authorOf(xid, backends) });
      }
    }
    if (!tables.some(({ isLocked }) => isLocked)) await this.deleteCondemned();
    this.remember(backends);
    return { entries, sessions: new Map(backends.map(({ session }) => [session, null])) };
  }

  async isWaiting(session: string): Promise<boolean> {
    const backend = await this.backendOf(session);
    if (backend) this.remember([...this.backends.filter((other) => other.session !== session), backend]);
    return backend?.isWaiting === true;
  }

  /** What goes with a connection can be taken from it only by ending it. */
  async delete(entries: StoredEntry[]): Promise<void> {
    for (const { key, session } of entries) {
      if (session === undefined) this.condemned.add(key);
      else await this.endSession(session);
    }
    await this.deleteCondemned();
  }

  async endSession(session: string): Promise<void> {
    await this.pool.query("SELECT pg_terminate_backend($1)", [session]);
    await until("a session to end", async () => (await this.backendOf(session)) === undefined);
  }

  close(): void {
    // Not waited for, since the server may be frozen.
    this.pool.end().catch(() => {});
  }

  private async deleteCondemned(): Promise<void> {
    for (const key of this.condemned) {
      const [table, place] = this.places.get(key) ?? [];
      if (table === undefined || (await this.pool.query(deleteRow(table), [place])).rowCount)
        this.condemned.delete(key);
    }
  }

  /**
   * A commit can wake a statement that then writes, and the next look shows the work of both. The one that was woken is
   * known by its transaction or, if it had none yet, by having stopped waiting.
   */
  private authorOf(xid: string, backends: BackendRow[]): string | undefined {
    const waitsNoMore = (session: string): boolean => backends.some((now) => now.session === session && !now.isWaiting);
    if (!this.authors.has(xid)) {
      const woken = this.backends.find((then) => then.isWaiting && then.xid === null && waitsNoMore(then.session));
      this.authors.set(xid, woken?.session);
    }
    return this.authors.get(xid);
  }

  private remember(backends: BackendRow[]): void {
    this.backends = backends;
    for (const { xid, session } of backends) if (xid !== null) this.authors.set(xid, session);
  }

  private async backendOf(session: string): Promise<BackendRow | undefined> {
    return (await this.select<BackendRow>(BACKENDS, "backends")).find((backend) => backend.session === session);
  }

  /** One with a name is planned only once. */
  private async select<Found extends QueryResultRow>(text: string, name?: string): Promise<Found[]> {
    return (await this.pool.query<Found>({ text, ...(name && { name }) })).rows;
  }
}
