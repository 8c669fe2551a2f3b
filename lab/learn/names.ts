import { bestMatch, hasId, type Pattern } from "../model/patterns.js";

/** What one holder had written when it entered, among all that was there. */
interface Sample {
  own: string[];
  there: string[];
}

const words = (text: string): string[] => text.match(/[A-Za-z0-9]+|[^A-Za-z0-9]/g) ?? [];

/** The words that two texts begin with. Two ids can begin alike by chance, or by the time in them, so digits end it. */
function commonStart(first: string[], second: string[]): string[] {
  const length = first.findIndex((word, place) => word !== second[place] || /\d/.test(word));
  return length < 0 ? first : first.slice(0, length);
}

/** What two names share, with an id wherever they differ between two colons. */
export function sharedBy(first: string, second: string): Pattern | undefined {
  const [ones, others] = [first.split(":"), second.split(":")];
  if (ones.length !== others.length) return undefined;
  const pattern = [""];
  for (const [place, one] of ones.entries()) {
    const [mine, theirs] = [words(one), words(others[place] ?? "")];
    // Beside an id, a number may be a count or a time that has not moved yet.
    const isShared = one === others[place] && !/^\d/.test(one);
    const start = isShared ? mine : commonStart(mine, theirs);
    pattern.push(`${pattern.pop()}${place > 0 ? ":" : ""}${start.join("")}`);
    if (isShared) continue;
    const end = commonStart(mine.slice(start.length).reverse(), theirs.slice(start.length).reverse());
    pattern.push(end.reverse().join(""));
  }
  return pattern;
}

const distinct = (patterns: readonly Pattern[]): Pattern[] => [
  ...new Map(patterns.map((pattern) => [JSON.stringify(pattern), pattern])).values(),
];

/** The names that holders wrote. One that is not there for every holder has an id in it, where another is like it. */
export function patternsOf(samples: readonly Sample[]): Pattern[] {
  const everyOwn = [...new Set(samples.flatMap(({ own }) => own))];
  const patternOf = (name: string, own: string[]): Pattern => {
    if (samples.every(({ there }) => there.includes(name))) return [name];
    const alike = everyOwn.flatMap((other) => (own.includes(other) ? [] : [sharedBy(name, other) ?? []]));
    return alike.filter(hasId).sort((first, second) => second.join("").length - first.join("").length)[0] ?? [name];
  };
  return distinct(samples.flatMap(({ own }) => own.map((name) => patternOf(name, own))));
}

/** Without the names that one of the patterns with an id covers anyway. */
export const widest = (patterns: readonly Pattern[]): Pattern[] =>
  patterns.filter((pattern) => hasId(pattern) || !bestMatch(pattern.join(""), patterns.filter(hasId)));

export const without = (all: readonly Pattern[], some: readonly Pattern[]): Pattern[] =>
  all.filter((one) => !some.includes(one));

/** The names that fit none of the patterns, as patterns of their own. */
export const unmatched = (names: readonly string[], patterns: readonly Pattern[]): Pattern[] =>
  distinct(names.filter((name) => !bestMatch(name, patterns)).map((name) => [name]));
