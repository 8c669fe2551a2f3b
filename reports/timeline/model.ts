import type { Overlap, WallClock } from "../../lab/model/excerpt.js";
import type { SourceLine } from "../../lab/model/source.js";

/** A history as a timeline draws it. Times are ms from the trial's first call or fault, as in a finding's story. */
export interface Timeline {
  /** Where 0 lies on the history's clock. */
  origin: number;
  end: number;
  lanes: Lane[];
  overlaps: Overlap[];
  messages: Message[];
  /** The date and time of 0, in a log that has them. */
  clock?: WallClock | undefined;
  /** What a reader must know of the picture, such as what it leaves out. */
  notes: string[];
}

export interface Lane {
  /** `rest` stands for the holds of a log that are not drawn. */
  kind: "client" | "server" | "rest";
  name: string;
  bars: Bar[];
  moments: Moment[];
}

/** `key` is something written on a server that gave nobody the lock: a place in a queue, a grant never heard of. */
export type BarKind = "wait" | "inside" | "lease" | "key" | "pause" | "fault" | "rest";

export interface Bar {
  kind: BarKind;
  start: number;
  end: number;
  label: string;
  detail: string;
}

export type MomentKind = "read" | "write" | "refused" | "warned" | "loss" | "strike" | "unreleased";

export interface Moment {
  kind: MomentKind;
  time: number;
  label: string;
  detail: string;
}

/** A command, or a run of like commands that changed nothing. */
export interface Message {
  time: number;
  client: string;
  server: string;
  command: string;
  reply: string;
  changed: boolean;
  /** Where the lock sent it from. */
  source?: SourceLine | undefined;
  repeats?: { count: number; until: number };
}

/** One thing on one lane. */
export interface Placed<Item> {
  lane: Pick<Lane, "kind" | "name">;
  item: Item;
}

export const serverName = (node: number, all: number): string => (all === 1 ? "server" : `server ${node}`);
