const PAIR = /(?<!\S)([^\s="]+)=(?:"((?:[^"\\]|\\.)*)("?)|(\S*))/g;

export interface Pairs {
  record: Record<string, string>;
  /** Names that came more than once, as when two lines ran together. */
  repeated: string[];
  hasOpenQuote: boolean;
}

/** The `name=value` pairs of a line. Values stay text, so that no digit is lost. */
export function pairsIn(line: string): Pairs {
  const pairs: Pairs = { record: {}, repeated: [], hasOpenQuote: false };
  PAIR.lastIndex = 0;
  for (let match = PAIR.exec(line); match; match = PAIR.exec(line)) {
    const name = match[1] ?? "";
    const value = match[4] ?? match[2]?.replace(/\\(["\\])/g, "$1") ?? "";
    if (typeof pairs.record[name] === "string" && pairs.record[name] !== value) pairs.repeated.push(name);
    pairs.record[name] = value;
    pairs.hasOpenQuote ||= match[3] === "";
  }
  return pairs;
}
