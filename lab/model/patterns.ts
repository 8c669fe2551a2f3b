import { DEFAULT_KEY } from "./keys.js";
import { fromBytes, toBytes } from "./words.js";

/**
 * The name of a key or a field, as byte strings with an id between each two. An id has no colon in it.
 * A pattern is learned on the default lock, and fits another lock with that one's name in its place.
 */
export type Pattern = string[];

export const hasId = (pattern: Pattern): boolean => pattern.length > 1;

export const patternWords = (pattern: Pattern): string => fromBytes(pattern.join("*"));

/** The pattern as it is for this lock. */
export const nameOn = (lock: string, pattern: Pattern): Pattern =>
  lock === DEFAULT_KEY ? pattern : pattern.map((piece) => piece.split(DEFAULT_KEY).join(toBytes(lock)));

export interface Match {
  /** The pattern's place in its list. */
  index: number;
  /** The lock whose name it bears, if it bears one. */
  lock: string | undefined;
}

function fits(name: string, pieces: Pattern): boolean {
  if (!hasId(pieces)) return name === pieces[0];
  const escaped = pieces.map((piece) => piece.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(`^${escaped.join("[^:]*")}$`).test(name);
}

/** Of the patterns that fit, the one that spells out most of the name. */
export function bestMatch(
  name: string,
  patterns: readonly Pattern[],
  locks: readonly string[] = [DEFAULT_KEY],
): Match | undefined {
  let best: (Match & { length: number }) | undefined;
  for (const [index, pattern] of patterns.entries()) {
    for (const lock of pattern.some((piece) => piece.includes(DEFAULT_KEY)) ? locks : [undefined]) {
      const pieces = nameOn(lock ?? DEFAULT_KEY, pattern);
      const length = hasId(pieces) ? pieces.join("").length : Infinity;
      if (length > (best?.length ?? -1) && fits(name, pieces)) best = { index, lock, length };
    }
  }
  return best;
}

/** The same among `wanted`, unless one of the `others` fits better. */
export function matchAmong(
  name: string,
  wanted: readonly Pattern[],
  others: readonly Pattern[],
  locks?: readonly string[],
): Match | undefined {
  const match = bestMatch(name, [...wanted, ...others], locks);
  return match && match.index < wanted.length ? match : undefined;
}
