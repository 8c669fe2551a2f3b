import { tooMany } from "./bad-line.js";

const MAX_NAMES = 5_000_000;
const SLOTS = 2 ** 16;
/** Names mostly differ at their ends. */
const TELLING_LETTERS = 5;

function slotOf(name: string): number {
  let hash = 0;
  for (let at = Math.max(0, name.length - TELLING_LETTERS); at < name.length; at++)
    hash = (31 * hash + name.charCodeAt(at)) & (SLOTS - 1);
  return hash;
}

/** Numbers each distinct name, so that a row holds four bytes and not a string. */
export class Names {
  private readonly ids = new Map<string, number>();
  readonly names: string[] = [];
  /** The id that each slot was last asked for. It spares most rows the map, which is slow to hash a new string. */
  private readonly guesses = new Uint32Array(SLOTS);

  get size(): number {
    return this.names.length;
  }

  idOf(name: string): number {
    const slot = slotOf(name);
    const guess = this.guesses[slot] ?? 0;
    if (name === this.names[guess]) return guess;
    const id = this.ids.get(name) ?? this.add(name);
    this.guesses[slot] = id;
    return id;
  }

  nameOf(id: number): string {
    return this.names[id] ?? "";
  }

  canAdd(names: string[]): boolean {
    return this.size + names.length <= MAX_NAMES;
  }

  private add(name: string): number {
    if (this.size >= MAX_NAMES) throw tooMany(MAX_NAMES, "clients or keys");
    // A copy, since a piece of a block would keep all of that block in memory.
    const kept = ` ${name}`.slice(1);
    this.ids.set(kept, this.size);
    return this.names.push(kept) - 1;
  }
}
