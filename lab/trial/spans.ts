export interface Span {
  start: number;
  end: number;
}

export const intersects = (first: Span, second: Span): boolean =>
  first.start <= second.end && second.start <= first.end;

interface Indexed<Item> {
  item: Item;
  start: number;
  end: number;
  /** The latest end in the part of the list of which this is the middle. */
  reach: number;
}

/** Finds the items of a group that touch a stretch of time, without going through a long history for each question. */
export class SpanIndex<Item> {
  private readonly groups = new Map<string, Indexed<Item>[]>();

  /** The items are in order of start. */
  constructor(items: readonly Item[], placeOf: (item: Item) => Span & { group: string }) {
    for (const item of items) {
      const { group, start, end } = placeOf(item);
      addTo(this.groups, group, { item, start, end, reach: end });
    }
    for (const entries of this.groups.values()) setReach(entries, 0, entries.length);
  }

  /** In their order. */
  touching(group: string, span: Span): Item[] {
    const entries = this.groups.get(group) ?? [];
    return collect(entries, 0, entries.length, span, []);
  }
}

export function addTo<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!groups.get(key)?.push(item)) groups.set(key, [item]);
}

/** In the order in which each group is first met. */
export function groupsOf<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): [Item, ...Item[]][] {
  const groups = new Map<unknown, Item[]>();
  for (const item of items) addTo(groups, keyOf(item), item);
  return [...groups.values()] as [Item, ...Item[]][];
}

function setReach(entries: Indexed<unknown>[], from: number, to: number): number {
  if (from >= to) return -Infinity;
  const middle = (from + to) >> 1;
  const entry = entries[middle] as Indexed<unknown>;
  entry.reach = Math.max(entry.end, setReach(entries, from, middle), setReach(entries, middle + 1, to));
  return entry.reach;
}

function collect<Item>(entries: Indexed<Item>[], from: number, to: number, span: Span, found: Item[]): Item[] {
  if (from >= to) return found;
  const middle = (from + to) >> 1;
  const { item, start, end, reach } = entries[middle] as Indexed<Item>;
  if (reach < span.start) return found;
  collect(entries, from, middle, span, found);
  if (start > span.end) return found;
  if (end >= span.start) found.push(item);
  return collect(entries, middle + 1, to, span, found);
}
