import fc from "fast-check";
import { expect } from "vitest";
import { UsageError } from "../../../lab/model/errors.js";

/** `DAMAGE_TIMES=50 DAMAGE_SEED=2` searches further than there is time for in every run. */
export const runs = (numRuns: number) => ({
  seed: Number(process.env.DAMAGE_SEED ?? 1),
  numRuns: numRuns * Number(process.env.DAMAGE_TIMES ?? 1),
});

const DEPTH = 20_000;
const NUMBERS = ["0", "-1", "0.5", "1e-320", "7", "9999", "604800000", "4294967296", "9007199254740993"];
const HUGE_NUMBERS = ["1e21", "1e308", "-1e308", "1e999", "9".repeat(400)];
const TEXTS = ['""', '"A"', '"__proto__"', '"constructor"', '"\\ud800"', '"\\u0000"', `"${"x".repeat(1500)}"`];
const ANYWHERE = [
  ...NUMBERS,
  ...HUGE_NUMBERS,
  ...TEXTS,
  "true",
  "[]",
  "{}",
  "[1]",
  "[".repeat(DEPTH) + "]".repeat(DEPTH),
];

/** How a format writes its values, and what may be put in the place of one. */
interface Syntax {
  /** Matches each member; its first group is what stands before the value. */
  member: RegExp;
  values: string[];
  names: string[];
}

export const JSON_SYNTAX: Syntax = {
  member: /("[^"\n]*":\s*)(?:"(?:[^"\\\n]|\\.)*"|\[[^[\]]*\]|\{[^{}]*\}|[\w.+-]+)/g,
  values: [
    ...ANYWHERE,
    "null",
    '{"toString":1}',
    '{"__proto__":{"polluted":1}}',
    `${'{"a":'.repeat(DEPTH)}1${"}".repeat(DEPTH)}`,
  ],
  names: ['"__proto__":', '"constructor":', '"toString":', '"other":'],
};

export const EDN_SYNTAX: Syntax = {
  member: /(:[\w-]+ )(?:\[[^[\]]*\]|[^\s,}]+)/g,
  values: [
    ...ANYWHERE,
    ...["nil", "7N", "[7N]", "{:toString 1}", "[{:toString 1} 1]", "#{1}", '#inst "never"', "#a 1", "\\a", "##NaN"],
    `${"{:a ".repeat(DEPTH)}1${"}".repeat(DEPTH)}`,
    `[${"[".repeat(DEPTH)}${"]".repeat(DEPTH)} 1]`,
  ],
  names: [":__proto__ ", ":toString ", "{:toString 1} ", "[] ", "7N ", "nil "],
};

export const CSV_SYNTAX: Syntax = {
  member: /(^|,)[^,\n]+/gm,
  values: [...ANYWHERE, "", '"', "__proto__"],
  names: [";", ",,"],
};

type Damage = (text: string) => string;

const place = fc.noBias(fc.nat());

function onLines(change: (line: string) => string[]): fc.Arbitrary<Damage> {
  return place.map((at) => (text) => {
    const lines = text.split("\n");
    return lines.toSpliced(at % lines.length, 1, ...change(lines[at % lines.length] ?? "")).join("\n");
  });
}

function onMember({ member }: Syntax, at: number, change: (before: string, value: string) => string): Damage {
  return (text) => {
    const members = [...text.matchAll(member)];
    const match = members[at % members.length];
    if (!match) return text;
    const [whole, before = ""] = match;
    return (
      text.slice(0, match.index) + change(before, whole.slice(before.length)) + text.slice(match.index + whole.length)
    );
  };
}

/** On byte strings, with one character a byte. */
export const byteDamage: fc.Arbitrary<Damage> = fc.oneof(
  place.map(
    (at): Damage =>
      (text) =>
        text.slice(0, at % (text.length + 1)),
  ),
  fc.tuple(place, fc.noBias(fc.nat(7))).map(
    ([anywhere, bit]): Damage =>
      (text) => {
        const at = anywhere % text.length;
        return text.slice(0, at) + String.fromCharCode(text.charCodeAt(at) ^ (1 << bit)) + text.slice(at + 1);
      },
  ),
  onLines(() => []),
  onLines((line) => [line, line]),
);

/** One of the texts as a byte string, with up to three things wrong. */
export function damaged(texts: string[], syntax: Syntax): fc.Arbitrary<string> {
  const any = (items: string[]) => fc.noBias(fc.constantFrom(...items));
  const damage = fc.oneof(
    byteDamage,
    fc.tuple(place, any(syntax.values)).map(([at, value]) => onMember(syntax, at, (before) => before + value)),
    fc.tuple(place, any(syntax.names)).map(([at, name]) => onMember(syntax, at, (_, value) => name + value)),
    fc
      .tuple(place, any([...NUMBERS, ...HUGE_NUMBERS]))
      .map(([at, number]) => onMember(syntax, at, (before, value) => before + (/^\d/.test(value) ? number : value))),
    place.map(
      (at): Damage =>
        (text) =>
          onMember(syntax, at, () => "\0")(text).replace(/\0,|,\s*\0|\0/, ""),
    ),
  );
  return fc
    .tuple(fc.constantFrom(...texts), fc.array(damage, { minLength: 1, maxLength: 3 }))
    .map(([text, damages]) => damages.reduce((result, harm) => harm(result), Buffer.from(text).toString("latin1")));
}

/** What was read, or undefined for a refusal, which must be a short `UsageError` that names the file. */
export async function readOrRefused<Value>(reading: Promise<Value>, path: string): Promise<Value | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    expect(error.message).toContain(path);
    expect(error.message.length).toBeLessThan(1000);
    return undefined;
  } finally {
    expect("polluted" in {}).toBe(false);
  }
}
