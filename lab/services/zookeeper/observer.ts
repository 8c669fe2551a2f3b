import { posix } from "node:path";
import type { Observer, ServiceSnapshot, StoredEntry } from "../sessions/observer.js";
import { askFourLetters } from "./connection.js";
import { closeSession, LabSession } from "./lab-session.js";
import { sessionName, statIn } from "./protocol.js";
import { termsOf } from "./seen-sessions.js";

export const ANY_VERSION = -1;

interface View {
  session: LabSession;
  /** The one member that times the sessions. */
  leaderPort: number;
  /** The last change before the last look began. Sessions too begin and end by a change. */
  seenZxid?: bigint;
}

export class ZooKeeperObserver implements Observer {
  private view: View | undefined;
  private last: ServiceSnapshot | undefined;
  private isClosed = false;

  constructor(private readonly ports: number[]) {}

  look(): Promise<ServiceSnapshot> {
    return this.withView(async (view) => {
      const { session, leaderPort } = view;
      await session.call("sync", "/");
      const { zxid } = session;
      if (this.last && zxid === view.seenZxid) return this.last;
      const entries = await entriesFrom(session, "/");
      const living = await this.livingSessions(entries, leaderPort);
      const sessions = new Map(living.map((name) => [name, termsOf(name, this.ports)?.timeoutMs ?? null]));
      this.last = { entries, sessions };
      view.seenZxid = zxid;
      return this.last;
    });
  }

  delete(entries: StoredEntry[]): Promise<void> {
    return this.withView(async ({ session }) => {
      for (const { key } of entries) await session.call("delete", key, ANY_VERSION);
    });
  }

  endSession(name: string): Promise<void> {
    return this.withView(async ({ leaderPort }) => {
      const terms = termsOf(name, this.ports);
      if (!terms) throw new Error(`No client opened the session ${name}.`);
      await closeSession(leaderPort, terms);
    });
  }

  async leader(): Promise<number> {
    return leaderAmong(await Promise.all(this.ports.map((port) => askFourLetters(port, "srvr"))));
  }

  close(): void {
    this.isClosed = true;
    this.dropView();
  }

  /** A dump costs as much as the rest of a look. While no node has gone, neither has a session that had one. */
  private async livingSessions(entries: StoredEntry[], leaderPort: number): Promise<string[]> {
    const isLeft = (old: StoredEntry): boolean =>
      entries.some(({ key, session }) => key === old.key && session === old.session);
    if (!this.last?.entries.every(isLeft)) return sessionsInDump(await askFourLetters(leaderPort, "dump"));
    return [...this.last.sessions.keys(), ...entries.flatMap(({ session }) => session ?? [])];
  }

  /** Any failure may mean an election, so the next call starts afresh. */
  private async withView<Answer>(use: (view: View) => Promise<Answer>): Promise<Answer> {
    try {
      return await use(this.view ?? (await this.openView()));
    } catch (error) {
      this.dropView();
      throw error;
    }
  }

  /** It reads from a follower if there is one: on the leader, `sync` waits for nothing that a follower has told. */
  private async openView(): Promise<View> {
    const leaderPort = this.ports[await this.leader()] ?? 0;
    if (this.isClosed) throw new Error("The observer is closed.");
    const view = { leaderPort, session: new LabSession(this.ports.find((port) => port !== leaderPort) ?? leaderPort) };
    this.view = view;
    await view.session.open();
    return view;
  }

  private dropView(): void {
    this.view?.session.disconnect();
    this.view = undefined;
  }
}

/** The leader's place, from each member's answer to `srvr`. */
export function leaderAmong(reports: string[]): number {
  const modes = reports.map((report) => /^Mode: (\w+)/m.exec(report)?.[1]);
  const leader = modes.findIndex((mode) => mode === "leader" || mode === "standalone");
  if (leader < 0 || modes.includes(undefined)) throw new Error("A member is not serving requests.");
  return leader;
}

/** A node that has ever had a child is a parent, and nobody's lock. */
async function entriesFrom(session: LabSession, path: string): Promise<StoredEntry[]> {
  const node = await session.call("getChildren2", path, false);
  if (!node) return [];
  const children = node.strings().map((name) => posix.join(path, name));
  const { createdAt, childChanges, owner, dataLength } = statIn(node);
  if (children.length > 0 || childChanges !== 0) {
    const walks = children.filter((child) => child !== "/zookeeper").map((child) => entriesFrom(session, child));
    return (await Promise.all(walks)).flat();
  }
  const value = dataLength > 0 ? (await session.call("getData", path, false))?.bytes() : `zxid ${createdAt}`;
  return value === undefined ? [] : [{ key: path, value, session: owner === 0n ? undefined : sessionName(owner) }];
}

/**
 * The leader lists sessions by when they expire, without holding them still: one that is renewed meanwhile can be
 * missed, and one that is expiring is on no list. Its count has both, so a list that differs from it is refused.
 */
export function sessionsInDump(dump: string): string[] {
  const [, count, lists = ""] = /^Session Sets \(\d+\)\/\((\d+)\):$(.*?)^ephemeral nodes dump:/ms.exec(dump) ?? [];
  if (count === undefined) throw new Error("The member that led has no list of sessions.");
  const sessions = new Set(lists.match(/(?<=^\t)0x[0-9a-f]+/gm));
  if (sessions.size !== Number(count)) throw new Error("Its sessions changed as it listed them.");
  return [...sessions];
}
