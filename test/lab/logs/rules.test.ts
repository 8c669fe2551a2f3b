import { expect, test } from "vitest";
import type { LogOptions } from "../../../lab/logs/options.js";
import { checked, logOf } from "./support.js";

test.for<[string, string, string[], LogOptions?]>([
  ["turns", "A+0 A-10 B+11 B-20", []],
  ["a tie, in either order", "A+0 B+10 A-10 B-20", []],
  ["an overlap", "A+0 B+5 A-10 B-20", ["two-holders"]],
  ["a hold of no length within another", "A+0 B-5 B+5 A-10", ["two-holders"]],
  ["an overlap within the TTL", "A+0 B+5 A-10 B-20", ["double-grant"], { ttlMs: 100 }],
  ["an overlap past the TTL", "A+0 B+150 A-160 B-170", ["lease-expired"], { ttlMs: 100 }],
  ["an overlap as large as the skew", "A+0 B+5 A-10 B-20", [], { skewMs: 5 }],
  ["a short hold deep within a long one", "A+0 B+50 B-51 A-100", ["two-holders"], { skewMs: 10 }],
  ["two of two permits", "A+0 B+5 A-10 C+10 B-20 C-30", [], { permits: 2 }],
  ["three of two permits", "A+0 B+5 C+6 A-10 B-20 C-30", ["two-holders"], { permits: 2 }],
  ["reentry", "A+0 A+1 A-2 A-3", ["reentry"]],
  ["reentry that is allowed", "A+0 A+1 A-2 A-3", [], { reentrant: true }],
  ["an entry after an inner release", "A+0 A+0 A-2 B+3 B-4 A-5", ["two-holders"], { reentrant: true }],
  ["an entry after a hold with no release", "A+0 B+5 B-10", []],
  ["a hold with no release that began within another", "A+0 B+5 A-10", ["two-holders"]],
  ["a release with no acquire within a hold", "A+0 B-5 A-10", []],
  ["a client that came back after a crash", "A+0 B+5 B-10 A+20 A-30", []],
  ["the same, with a hold of no length", "A+0 B+5 B-10 A-20 A+20", []],
  ["a lost release and, later, a lost acquire", "A+0 B+5 B-10 A+20 A-30 A+40 A-50 A-70", []],
  ["many holds within one tick", "A+0 A-5 A+5 A-5 B+6 B-7 A+8 A-8 A+8 A-9", []],
  ["rows that came twice", "A+0 A+0 A-5 B+6 B-7 A+8 A-9 A-9", []],
  ["a trace that pairs across clients", "A+0@x C+2@y C-3@y B-5@x", ["two-holders"]],
  ["traces that keep a stray release apart", "A+0@x B+5@y B-10@y A-20@z", []],
  ["a token given twice", "A+0#1 A-1 B+2#1 B-3", ["repeated-token"]],
  ["a lower token that may be stale", "A+0#2 A-1 B+2#1 B-3", ["stale-token"]],
  ["a lower token that was asked for later", "A+0#2 A-1 A+2#1 A-3", ["reordered-token"]],
  ["a lower token inside the skew", "A+0#2 A-1 B+2#1 B-3", [], { skewMs: 2 }],
  ["tokens that a double cannot tell apart", "A+0#9007199254740992 A-1 B+2#9007199254740993 B-3", []],
  ["owner values for tokens", "A+0#zz A-1 B+2#aa B-3", []],
])("judges %s", async ([, steps, causes, options]) => {
  expect((await checked(logOf(steps), options)).causes).toEqual(causes);
});

test("remarks on every row that it cannot pair, and on holds past the TTL", async () => {
  const { verdict, remarks } = await checked(logOf("B-0 A+1 A+1 A-500 C+600"), { ttlMs: 100 });
  expect(verdict).toBe("held");
  expect(remarks).toEqual([
    expect.stringMatching(/^C acquired .*log.csv:6.* no release/),
    expect.stringMatching(/^B released .*log.csv:2.* no acquire/),
    expect.stringMatching(/stayed 499 ms, past the TTL/),
    expect.stringMatching(/^log.csv:4 repeats/),
  ]);
});

test.for<[string, string, string]>([
  ["A+0 B+50 B-60", "inconclusive", "an entry within the TTL of a hold with no release"],
  ["A+0 B+100 B-160", "held", "an entry after it"],
  ["A+0 B+500", "inconclusive", "a log with no release at all"],
])("%s is %s: %s", async ([steps, verdict]) => {
  expect((await checked(logOf(steps), { ttlMs: 100 })).verdict).toBe(verdict);
});

test("counts every overlap of a large shuffled log, and tells a few keys by their worst", async () => {
  const rows = Array.from({ length: 10_000 }, (_, index) => (index * 7919) % 10_000).flatMap((hold) => [
    `${hold * 10},c${hold % 7},acquired,k${hold % 5}`,
    `${hold * 10 + (hold === 500 ? 70 : 51)},c${hold % 7},released,k${hold % 5}`,
  ]);
  const { findings, log } = await checked({ "log.csv": `time,client,event,key\n${rows.join("\n")}` });
  expect(log).toMatchObject({ holds: 10_000, overlaps: 9995 });
  expect(findings).toHaveLength(3);
  expect(findings[0]).toMatchObject({ occurrences: 1999, skewMs: 20 });
  expect(findings[0]?.history.events.length).toBeLessThan(30);
});
