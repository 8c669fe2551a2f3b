import { expect, test } from "vitest";
import { checked, recordsOf } from "./support.js";

const linesOf = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const WAITS = "A:ask A:got B:ask A:leave B:got A:left B:leave B:left";
const OVERLAPS = "A:ask A:got B:ask B:got A:leave A:left B:leave B:left";

test.for([
  ["acquire", "acquired", "release", "released"],
  ["lock", "locked", "unlock", "unlocked"],
  ["acquiring", "acquired", "releasing", "released"],
  ["acquire", "granted", "release", "released"],
  ["lock.acquire", "lock.acquired", "lock.release", "lock.released"],
])("tells %s from %s, and %s from %s, also across files", async ([ask, got, leave, left]) => {
  for (const [steps, overlaps] of [
    [WAITS, 0],
    [OVERLAPS, 1],
  ] as const) {
    const records = recordsOf(steps.replace(/ask|got|leave|left/g, (word) => ({ ask, got, leave, left })[word]));
    const [asks, others] = [true, false].map((is) => linesOf(records.filter(({ event }) => (event === ask) === is)));
    for (const files of [{ log: linesOf(records) }, { asks, others }])
      expect(await checked(files)).toMatchObject({
        verdict: overlaps ? "violated" : "held",
        log: { events: 4, holds: 2, overlaps, skipped: 4 },
      });
  }
});

test.for([
  ["A:acquire A:acquired B:acquire A:released", "held", "a client that only ever asks"],
  ["A:acquired B:acquire A:released", "held", "the same, where no client logs both words"],
  ["A:acquire A:acquired B:acquire B:timeout B:release A:release", "held", "a release after a failed attempt"],
  ["A:acquire B:acquire B:acquire_failed A:release", "held", "a failure that shows acquire to be an attempt"],
  ["A:acquire B:acquire_failed C:acquire A:release C:release", "violated", "a failure in place of an acquire"],
  ["A:acquire A:acquired B:acquire A:release B:release", "inconclusive", "a grant that may be missing"],
  ["A:lock B:lock A:unlock B:unlock", "inconclusive", "attempts with no word for a grant"],
  ["A:acquired B:acquire A:released B:release", "violated", "two services with their own words"],
  ["A:acquire A:release A:acquired B:acquired A:released B:released", "violated", "words that change"],
  ["A:acquired B:locked A:released", "held", "locked as a refusal"],
  ["A:acquired A:release A:acquired A:released B:acquired B:release A:release", "violated", "a late second line"],
])("%s is %s: %s", async ([steps, verdict]) => {
  expect((await checked({ log: linesOf(recordsOf(steps)) }, { ttlMs: 60_000 })).verdict).toBe(verdict);
});

test.for([
  ["acquire", { ok: false }, "held"],
  ["acquire", { result: "timeout" }, "held"],
  ["acquired", { success: false }, "held"],
  ["acquire", { status: "waiting" }, "held"],
  ["acquire", { ok: true }, "violated"],
  ["acquired", { error: false }, "violated"],
  ["acquire", { err: "no" }, "violated"],
  ["acquire", { status: "waited" }, "violated"],
  ["acquired", { status: "failed" }, "violated"],
] as const)("an %s with %o within a hold is %s", async ([word, outcome, verdict]) => {
  const records = recordsOf(`A:${word} B:${word} A:released`).map((row, at) =>
    at === 1 ? { ...row, ...outcome } : row,
  );
  const csv = [Object.keys(records[1]), ...records.map(Object.values)].join("\n");
  for (const log of [linesOf(records), csv]) expect((await checked({ log })).verdict).toBe(verdict);
});

test("an acquire that was still waiting may have got in, if a release follows it", async () => {
  const records = recordsOf("A:acquire B:acquire B:release A:release").map((row, at) =>
    at === 1 ? { ...row, status: "waiting" } : row,
  );
  expect((await checked({ log: linesOf(records) })).verdict).toBe("inconclusive");
});

test.for([
  ["acquire_failed", { ok: false }],
  ["timeout", { error: "timed out" }],
] as const)("%s with %o shows that the acquire before it was an attempt", async ([word, outcome]) => {
  const plain = recordsOf(`A:acquire B:acquire B:${word} A:release B:acquire B:release`);
  const [saying, silent] = [
    await checked({ log: linesOf(plain.with(2, { ...plain[2], ...outcome })) }),
    await checked({ log: linesOf(plain) }),
  ];
  expect(saying.findings).toEqual([]);
  expect(saying.verdict).toBe(silent.verdict);
});
