import type { Overlap } from "../model/excerpt.js";
import type { Span } from "./spans.js";

type Inside = Span & { client: string };

/** For one key: from each entry that was one too many, until enough of those inside have left. */
export function overlapSpans(entries: readonly { others: Inside[]; entrant: Inside }[], permits: number): Overlap[] {
  const overlaps: Overlap[] = [];
  for (const { others, entrant } of entries) {
    const { start } = entrant;
    const inside = [...others, entrant];
    const ends = inside.map((hold) => hold.end).sort((first, second) => second - first);
    const end = Math.max(start, ends[permits] ?? start);
    const clients = inside.map(({ client }) => client);
    const last = overlaps.at(-1);
    if (last && last.end > start)
      Object.assign(last, { end: Math.max(end, last.end), clients: [...new Set([...last.clients, ...clients])] });
    else overlaps.push({ start, end, clients: [...new Set(clients)] });
  }
  return overlaps;
}
