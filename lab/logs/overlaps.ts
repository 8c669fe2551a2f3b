import type { Holds } from "./holds.js";

/** `inside` is reused: copy it to keep it. Return true to stop. */
type Visit = (entrant: number, inside: readonly number[]) => unknown;

/**
 * Visits each hold that began while `permits` others were surely inside. Two holds surely met if each began
 * more than `skew` before the other ended, so a tie is no overlap, and a hold of no length within another is one.
 */
export function forEachOverlap(holds: Holds, permits: number, skew: number, visit: Visit): void {
  // The earliest entrants that are still inside. If they do not prove an overlap, later ones cannot.
  const inside: number[] = [];
  let next = 0;
  for (let entrant = 0; entrant < holds.size; entrant++) {
    const doubtful = holds.start(entrant) + skew;
    let kept = 0;
    for (const hold of inside) if (holds.end(hold) > doubtful) inside[kept++] = hold;
    while (inside.length > kept) inside.pop();
    for (; next < entrant && inside.length < permits; next++) if (holds.end(next) > doubtful) inside.push(next);
    const last = inside[permits - 1];
    if (last !== undefined && holds.end(entrant) > holds.start(last) + skew && visit(entrant, inside) === true) return;
  }
}

/** The least skew with which the entrant need not have met all of the others. */
export function skewToPart(holds: Holds, entrant: number, inside: readonly number[]): number {
  let least = Infinity;
  for (const hold of inside)
    least = Math.min(least, holds.end(hold) - holds.start(entrant), holds.end(entrant) - holds.start(hold));
  return least;
}

/** The least skew that leaves no overlap, given that it is `atLeast` this. It nearly always is just that. */
export function skewToExplainAll(holds: Holds, permits: number, atLeast: number): number {
  const isEnough = (skew: number): boolean => {
    let isClear = true;
    forEachOverlap(holds, permits, skew, () => {
      isClear = false;
      return true;
    });
    return isClear;
  };
  let [tooLittle, enough] = [atLeast, atLeast];
  while (!isEnough(enough)) [tooLittle, enough] = [enough, 2 * enough + 1];
  for (;;) {
    const middle = Math.floor((tooLittle + enough) / 2);
    if (middle <= tooLittle || middle >= enough) return enough;
    if (isEnough(middle)) enough = middle;
    else tooLittle = middle;
  }
}
