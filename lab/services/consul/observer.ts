import { fromBytes, toBytes } from "../../model/words.js";
import { LivingSessions } from "../sessions/living-sessions.js";
import type { Observer, ServiceSnapshot, StoredEntry } from "../sessions/observer.js";
import { HttpConnection } from "../wire/http.js";
import { NODE_NAME } from "./server.js";
import { durationMs } from "./session-terms.js";

interface Key {
  Key: string;
  /** In base64. */
  Value: string | null;
  LockIndex: number;
  Session?: string;
}

interface Session {
  ID: string;
  TTL: string;
  /** Its health checks: the first before 1.7, the others since. */
  Checks?: string[] | null;
  NodeChecks?: string[] | null;
  ServiceChecks?: unknown[] | null;
}

/** Consul promises a session its TTL, and ends it after twice that. */
const TTL_MULTIPLIER = 2;
const NODE_IS_ALIVE = "serfHealth";

/** With no TTL, and no check but that of the lab's one node, a session lasts for good, and its keys are no leases. */
function canLapse({ TTL, Checks, NodeChecks, ServiceChecks }: Session): boolean {
  const checks = [Checks, NodeChecks, ServiceChecks].flatMap((list) => list ?? []);
  return durationMs(TTL) > 0 || checks.some((check) => check !== NODE_IS_ALIVE);
}

export function snapshotOf(keys: Key[], sessions: Session[]): ServiceSnapshot {
  const endless = new Set(sessions.filter((session) => !canLapse(session)).map(({ ID }) => ID));
  const entries = keys.flatMap(({ Key, Value, LockIndex, Session }): StoredEntry[] => {
    const key = toBytes(Key);
    // The session is the holder. Anyone may write the value of a locked key, and that takes nothing from it.
    // A sequencer may name either part of this one.
    const value = `${Session}\0${LockIndex}:${Session}`;
    if (Session) return [{ key, value, session: endless.has(Session) ? undefined : Session }];
    const wasReleased = LockIndex > 0;
    return wasReleased ? [] : [{ key, value: Buffer.from(Value ?? "", "base64").toString("latin1") }];
  });
  return { entries, sessions: new Map(sessions.map(({ ID, TTL }) => [ID, TTL_MULTIPLIER * durationMs(TTL) || null])) };
}

export class ConsulObserver implements Observer {
  private readonly http = new HttpConnection();
  private readonly sessions = new LivingSessions<Session>(async () => {
    const sessions = await this.list<Session>("/v1/session/list?consistent");
    return new Map(sessions.map((session) => [session.ID, session]));
  });
  private isRegistered = false;

  constructor(private readonly port: number) {}

  async look(): Promise<ServiceSnapshot> {
    if (!this.isRegistered) await this.expectRegistration();
    const keys = await this.list<Key>("/v1/kv/?recurse&consistent");
    const sessions = await this.sessions.given(keys.map(({ Session }) => Session));
    return snapshotOf(keys, [...sessions.values()]);
  }

  async delete(entries: StoredEntry[]): Promise<void> {
    for (const { key } of entries) await this.ask("DELETE", `/v1/kv/${encodeURIComponent(fromBytes(key))}`);
  }

  async endSession(session: string): Promise<void> {
    await this.ask("PUT", `/v1/session/destroy/${session}`);
  }

  close(): void {
    this.http.close();
  }

  /** No session can be made before this. The read is stale because any other sleeps while there is no leader. */
  private async expectRegistration(): Promise<void> {
    const checks = await this.list<{ CheckID: string }>(`/v1/health/node/${NODE_NAME}?stale`);
    this.isRegistered = checks.some(({ CheckID }) => CheckID === NODE_IS_ALIVE);
    if (!this.isRegistered) throw new Error(`its node has no ${NODE_IS_ALIVE} check yet`);
  }

  private async list<Item>(url: string): Promise<Item[]> {
    return JSON.parse((await this.ask("GET", url)) || "[]");
  }

  /** The body, which is empty where no key was found. */
  private async ask(method: string, url: string): Promise<string> {
    const { status, body } = await this.http.ask(this.port, { method, url });
    if (status === 200 || (status === 404 && body.length === 0)) return String(body);
    throw new Error(`${status} ${body}`);
  }
}
