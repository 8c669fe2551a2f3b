import type { Direction } from "../../model/effects.js";
import type { Director } from "../director/director.js";
import type { Random } from "./random.js";

interface OpenConnection extends Record<Direction, { setLatency(ms: number): void }> {
  reset(): void;
  close(): void;
  hangUp(): void;
}

/** The way from one client to one node, with the faults that are on it. */
export class Link {
  readonly latency: Record<Direction, number> = { requests: 0, replies: 0 };
  readonly connections = new Set<OpenConnection>();
  refusing = false;
  failNext = false;

  constructor(
    readonly client: string,
    readonly node: number,
    readonly random: Random,
    readonly director: Director,
  ) {}

  setLatency(direction: Direction, ms: number): void {
    this.latency[direction] = ms;
    for (const connection of this.connections) connection[direction].setLatency(ms);
  }

  reset(abrupt = false): void {
    for (const connection of this.connections) {
      if (abrupt) connection.reset();
      else connection.close();
    }
  }
}
