import { keysAt } from "../model/history.js";
import type { Part } from "../model/learned.js";
import { isAliveAt, type Mark } from "../model/marks.js";
import { bestMatch, hasId } from "../model/patterns.js";
import type { Stay, Trial } from "../trial/trial.js";

/**
 * How each part is released, where it is not deleted. `turns` has clients that took the lock one after another, one more
 * than it has permits, and is read by these same parts.
 */
export function withReleases(parts: readonly Part[], turns: Trial, promptMs: number): Part[] {
  const last = turns.stays[turns.lock.permits];
  // What a release leaves behind is harmless only if the next client gets in at once.
  if (!last || last.start - last.call.began.time > Math.max(promptMs, turns.ttlMs / 10)) return [...parts];
  return parts.map((part, index) => {
    const leftBy = ({ client, call, start, end }: Stay): Mark[] => {
      const nextAsked = turns.calls.find(({ began }) => began.time > call.end)?.began.time;
      // With nobody after it, only a write shows that the last one's release has come.
      const isLeft = (mark: Mark): boolean =>
        nextAsked === undefined ? !mark.end && mark.writes.some((time) => time >= end) : isAliveAt(mark, nextAsked);
      return turns.lockMarksOf(client, { start, end }).filter((mark) => mark.part?.index === index && isLeft(mark));
    };
    const left = turns.stays.map((stay) => ({ stay, mark: leftBy(stay)[0] }));
    if (!left.some(({ mark }) => mark)) return part;
    const releases = left.flatMap(({ stay, mark }) =>
      mark?.writes.some((time) => time >= stay.end) ? [{ stay, mark }] : [],
    );
    if (releases.length === 0) return { ...part, release: "none" };
    const free = releases.length > 1 ? signsOfFreedom(part, releases, turns) : [];
    return free.length > 0 ? { ...part, free } : { ...part, release: "write" };
  });
}

/** The values that every release leaves, and that no holder has. */
function signsOfFreedom(
  { fields = [[""]] }: Part,
  releases: { stay: Stay; mark: Mark }[],
  turns: Trial,
): NonNullable<Part["free"]> {
  const valuesAt = ({ key, node }: Mark, time: number): (string | null)[] => {
    const state = keysAt(turns.history.events, time).find((one) => one.key === key && one.node === node);
    return fields.map((field) => state?.items.find(([name]) => bestMatch(name, [field]))?.[1] ?? null);
  };
  if (fields.some(hasId)) return [];
  const held = releases.map(({ stay, mark }) => valuesAt(mark, stay.start));
  const [first = [], ...others] = releases.map(({ mark }) => valuesAt(mark, mark.writes.at(-1) ?? 0));
  return first.flatMap((value, place): NonNullable<Part["free"]> => {
    const [freed, taken] = [others.map((values) => values[place]), held.map((values) => values[place])];
    if (freed.every((other) => other === value) && !taken.includes(value)) return [[place, value]];
    return value !== null && !freed.includes(null) && taken.every((other) => other === null) ? [[place, true]] : [];
  });
}
