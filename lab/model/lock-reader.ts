import type { CommandEvent, HistoryEvent } from "./history.js";
import { DEFAULT_KEY, type KeyState } from "./keys.js";
import type { Learned, Part } from "./learned.js";
import { type Mark, RECORD, TRUSTED_SHARE } from "./marks.js";
import { hasId, type Match, matchAmong } from "./patterns.js";
import type { Plan } from "./plan.js";
import type { Phase } from "./trigger.js";

/** What a trial's keys are read by. */
export interface Reading {
  plan: Pick<Plan, "ttlMs" | "clients">;
  roundTripMs: number;
  permits: number;
  /** A history that was saved before locks were learned has none. There, whatever has a lease is the lock. */
  learned?: Learned | undefined;
}

/** One thing in a key that can be a client's. */
export interface Item {
  name: string;
  value: string;
  part: Match | undefined;
  /** Where it is a field with an expiry of its own. A record lasts until the first of its fields goes. */
  expiresAt: number | undefined;
}

const NO_EXPIRIES: ReadonlyMap<string, number> = new Map();
const ANY_PART: Match = { index: 0, lock: undefined };

/** Reads keys and writes by what was learned of the lock. */
export class LockReader {
  private readonly locks: string[];
  private readonly keys: Part["key"][];
  private readonly matches = new Map<string, Match | undefined>();
  /** Each open call's phase. It has `released` once it has written after its work. */
  private readonly phases = new Map<number, { client: string; phase: Phase | "released" }>();
  /** A call that gave up may still have its place in a queue. */
  private hasAnyGivenUp = false;

  constructor(private readonly reading: Reading) {
    const tasks = reading.plan.clients.flatMap((client) => client.tasks);
    const named = tasks.flatMap(({ key = [], alsoKeys = [], innerKey = [] }) => [key, alsoKeys, innerKey].flat());
    this.locks = [...new Set([DEFAULT_KEY, ...named])];
    this.keys = reading.learned?.parts.map(({ key }) => key) ?? [];
  }

  follow(event: HistoryEvent): void {
    if (event.type === "call" || event.type === "enter" || event.type === "exit")
      this.phases.set(event.call, { client: event.client, phase: event.type });
    else if (event.type === "return") {
      this.hasAnyGivenUp ||= this.phases.get(event.call)?.phase === "call";
      this.phases.delete(event.call);
    }
  }

  itemsOf(state: KeyState): Item[] {
    const match = this.matchOf(state);
    const expiries = state.fieldsExpireAt ? new Map(state.fieldsExpireAt) : NO_EXPIRIES;
    const part = match && this.partAt(match);
    if (!match || !part)
      return state.items.map(([name, value]) => ({ name, value, part: match, expiresAt: expiries.get(name) }));
    const items: Item[] = [];
    const { fields = [[""]], otherFields = [], free = [] } = part;
    const records = new Map<string | undefined, { values: (string | null)[]; expiresAt: number | undefined }>();
    for (const [name, value] of state.items) {
      const field = part.fields ? this.fieldOf(match.index, name, fields, otherFields) : ANY_PART;
      const lock = field?.lock ?? match.lock;
      const expiresAt = expiries.get(name);
      if (!field || hasId(fields[field.index] ?? []) || (!part.fields && state.type !== "string")) {
        items.push({ name, value, part: field && { index: match.index, lock }, expiresAt });
        continue;
      }
      const record = records.get(lock) ?? { values: fields.map(() => null), expiresAt };
      record.values[field.index] = value;
      if (expiresAt !== undefined) record.expiresAt = Math.min(record.expiresAt ?? Infinity, expiresAt);
      records.set(lock, record);
    }
    for (const [lock, { values, expiresAt }] of records) {
      if (free.some(([place, value]) => (value === true ? values[place] !== null : values[place] === value))) continue;
      items.push({ name: RECORD + lock, value: values.join("\0"), part: { index: match.index, lock }, expiresAt });
    }
    return items;
  }

  /** Whether a write lets go of the lock, for one whose release leaves nothing by which to know it. */
  isRelease(item: Item, { client }: CommandEvent): boolean {
    if (!item.part || this.partAt(item.part)?.release !== "write") return false;
    const calls = this.callsOf(client);
    const leaving = calls.find(({ phase }) => phase === "exit");
    if (leaving) leaving.phase = "released";
    const mayTake = ({ phase }: (typeof calls)[number]): boolean =>
      phase === "call" || (phase === "enter" && this.reading.learned?.renews === true);
    return leaving !== undefined || !calls.some(mayTake);
  }

  /** Whether a client whose work is over writes the lock's one value while others wait: it may be passing the lock on. */
  isHandOver({ name, part }: Item, { client }: CommandEvent): boolean {
    if (!part || !name.startsWith(RECORD)) return false;
    const isAwaited =
      this.hasAnyGivenUp || [...this.phases.values()].some((call) => call.client !== client && call.phase === "call");
    return isAwaited && this.isIn(client, "exit") && !this.isIn(client, "enter");
  }

  /** Whether its writer's change to a mark's value begins its lease anew. */
  beginsLeaseAnew(mark: Mark): boolean {
    const { learned } = this.reading;
    if (!learned) return true;
    if (this.ownLeaseMs(mark) === undefined) return false;
    return learned.renews || this.isIn(mark.writer, "call");
  }

  /** Whether moving its key's expiry does anything to its lease. */
  goesByExpiry(mark: Mark): boolean {
    return !mark.part || this.reading.learned?.endedBy !== "clients";
  }

  /** The lease of a mark that its key's expiry does not time: clients do, or the key is also other holders'. */
  ownLeaseMs({ part, type }: Pick<Mark, "part" | "type">): number | undefined {
    const { learned, permits } = this.reading;
    const isMember = permits > 1 && type !== "string";
    return part && (learned?.endedBy === "clients" || isMember) ? (learned?.leaseMs ?? undefined) : undefined;
  }

  /** When such a lease ends. Where a lock's renewals cannot be seen, neither can that. */
  runsOutAt(mark: Mark): number {
    const { renews, renewsEveryMs } = this.reading.learned ?? {};
    return renews && !renewsEveryMs
      ? Infinity
      : Math.max(mark.renewals.at(-1) ?? 0, mark.refreshedAt ?? 0) + (this.ownLeaseMs(mark) ?? Infinity);
  }

  /** Whether a command that removes or writes over a mark only clears away a lease that is over by its server's clock. */
  findsItOver(mark: Mark, { client, time, doubtMs = 0 }: CommandEvent, jumpedMs: number): boolean {
    const { plan, roundTripMs, learned } = this.reading;
    const leaseMs = learned ? this.ownLeaseMs(mark) : mark.part && client !== mark.writer ? plan.ttlMs : undefined;
    if (leaseMs === undefined) return false;
    // Clients take a timestamp before they send it, and round it.
    const fullMs = Math.min(leaseMs, plan.ttlMs);
    const oldMs = client === mark.writer ? Math.max(fullMs - roundTripMs, fullMs / 2) : TRUSTED_SHARE * fullMs;
    return time + doubtMs + jumpedMs - (mark.renewals.at(-1) ?? 0) >= oldMs;
  }

  /** Whether a client has a call that is acquiring, working or releasing. */
  isIn(client: string, phase: Phase): boolean {
    return this.callsOf(client).some((call) => call.phase === phase);
  }

  private callsOf(client: string) {
    return [...this.phases.values()].filter((call) => call.client === client);
  }

  private partAt({ index }: Match): Part | undefined {
    return this.reading.learned?.parts[index];
  }

  private matchOf({ key, expiresAt, fieldsExpireAt, sessionMs }: KeyState): Match | undefined {
    const { learned } = this.reading;
    if (!learned) return expiresAt !== null || fieldsExpireAt || sessionMs !== undefined ? ANY_PART : undefined;
    return this.remembered(`key ${key}`, () => matchAmong(key, this.keys, learned.beside, this.locks));
  }

  private fieldOf(part: number, name: string, fields: Part["key"][], others: Part["key"][]): Match | undefined {
    return this.remembered(`${part} ${name}`, () => matchAmong(name, fields, others, this.locks));
  }

  private remembered(id: string, find: () => Match | undefined): Match | undefined {
    if (!this.matches.has(id)) this.matches.set(id, find());
    return this.matches.get(id);
  }
}
