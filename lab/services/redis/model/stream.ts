import { Refusal } from "./refusal.js";

/** The milliseconds in its upper 64 bits, and the sequence number in the lower. */
export type StreamId = bigint;

const MAX_SEQUENCE = 2n ** 64n - 1n;
export const MAX_ID = 2n ** 128n - 1n;
const INVALID_ID = new Refusal("ERR Invalid stream ID specified as stream command argument");

/** Redis trims with `~` a whole node at a time. A real node also ends at 4 kB, which is left out here. */
export const ENTRIES_PER_NODE = 100;

export const formatId = (id: StreamId): string => `${id >> 64n}-${id & MAX_SEQUENCE}`;

/** Answers nothing for a text that is no id. */
export function toId(text: string, missingSequence = 0n): StreamId | undefined {
  const [, ms, sequence = missingSequence] = /^\s*\+?(\d+)(?:-\s*\+?(\d+))?$/.exec(text) ?? [];
  if (ms === undefined || BigInt(ms) > MAX_SEQUENCE || BigInt(sequence) > MAX_SEQUENCE) return undefined;
  return (BigInt(ms) << 64n) | BigInt(sequence);
}

export function parseId(text: string, missingSequence = 0n): StreamId {
  const id = toId(text, missingSequence);
  if (id === undefined) throw INVALID_ID;
  return id;
}

/** One end of a range: also `-`, `+`, or an id after `(`, which leaves that id out. */
export function parseBound(text: string, end: "start" | "end"): StreamId {
  if (text === "-" || text === "+") return text === "-" ? 0n : MAX_ID;
  const missingSequence = end === "start" ? 0n : MAX_SEQUENCE;
  if (!text.startsWith("(")) return parseId(text, missingSequence);
  const id = parseId(text.slice(1), missingSequence) + (end === "start" ? 1n : -1n);
  if (id < 0n || id > MAX_ID) throw new Refusal(`ERR invalid ${end} ID for the interval`);
  return id;
}

export interface StreamEntry {
  readonly id: StreamId;
  readonly fields: string[];
  readonly node: number;
}

/** An entry that a consumer has read and not acknowledged. */
interface Delivery {
  readonly consumer: string;
  readonly at: number;
  readonly count: number;
}

export interface ConsumerGroup {
  lastId: StreamId;
  readonly consumers: Set<string>;
  readonly pending: Map<StreamId, Delivery>;
}

export function pendingInOrder({ pending }: ConsumerGroup): [StreamId, Delivery][] {
  return [...pending].sort(([a], [b]) => (a < b ? -1 : 1));
}

export class Stream {
  entries: StreamEntry[] = [];
  lastId: StreamId = 0n;
  readonly groups = new Map<string, ConsumerGroup>();
  /** How many entries the node that was begun last has been given. */
  private tail = { node: 0, filled: 0 };

  add(id: StreamId, fields: string[]): void {
    const { node, filled } = this.tail;
    const fits = filled < ENTRIES_PER_NODE && this.entries.at(-1)?.node === node;
    this.tail = fits ? { node, filled: filled + 1 } : { node: node + 1, filled: 1 };
    this.entries.push({ id, fields, node: this.tail.node });
    this.lastId = id;
  }

  find(id: StreamId): StreamEntry | undefined {
    return this.entries.find((entry) => entry.id === id);
  }

  between(start: StreamId, end = MAX_ID): StreamEntry[] {
    return this.entries.filter(({ id }) => id >= start && id <= end);
  }

  copy(): Stream {
    const copy = new Stream();
    copy.entries = [...this.entries];
    copy.lastId = this.lastId;
    copy.tail = this.tail;
    for (const [name, { lastId, consumers, pending }] of this.groups) {
      copy.groups.set(name, { lastId, consumers: new Set(consumers), pending: new Map(pending) });
    }
    return copy;
  }
}
