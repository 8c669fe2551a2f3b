import { expect, it } from "vitest";
import { timelineOf } from "../../reports/timeline/build.js";
import { fitted, whenWords } from "../../reports/timeline/labels.js";
import { checked, logOf } from "../lab/logs/support.js";

async function drawn(files, options = {}) {
  const { findings, subject, notes } = await checked(files, options);
  const timeline = timelineOf(findings[0].history, subject.declaration);
  const lane = (name) => timeline.lanes.find((lane) => lane.name === name);
  return { ...timeline, lane, story: findings[0].story, resultNotes: notes };
}

const csv = (...rows) => ["time,client,event,key", ...rows].join("\n");

it("draws a hold with no release as a moment, and hatches no more than that moment", async () => {
  const { lane, overlaps, story } = await drawn(logOf("A+0 B+10 A-900"));
  expect(lane("B")).toMatchObject({ bars: [], moments: [{ kind: "unreleased", time: 10 }] });
  expect(overlaps).toEqual([{ start: 10, end: 10, clients: ["A", "B"] }]);
  expect(story[1].text).toContain("logs no release");
});

it("hatches nothing where only a hold with no release could have been inside", async () => {
  const { lane, overlaps } = await drawn(logOf("A+0#7 B+10#7 B-20#7"));
  expect(lane("A").bars).toEqual([]);
  expect(overlaps).toEqual([]);
});

it("says how many holds it leaves out, and where they lie", async () => {
  const brief = Array.from({ length: 50 }, (_, turn) => `B+${10 + turn * 10} B-${15 + turn * 10}`);
  const { lane, notes } = await drawn(logOf(`A+0 ${brief.join(" ")} A-1000`));
  const shown = 1 + lane("B").bars.length;
  expect(notes).toEqual([`This shows ${shown} of the 51 holds of the lock.`]);
  expect(lane("not drawn").bars).toMatchObject([{ start: 30, end: 475, label: `${51 - shown} more holds` }]);
  expect((await drawn(logOf("A+0 B+5 A-10 B-20"))).notes).toEqual([]);
});

it.each([
  [3, [100]],
  [2.9, [100, 297]],
])("with a skew of %d ms, hatches only the overlaps that are counted", async (skewMs, starts) => {
  const { overlaps, lane, notes } = await drawn(logOf("A+0 B+100 A-200 C+297 B-300 C-400"), { skewMs });
  expect(lane("C").bars).toHaveLength(1);
  expect(overlaps.map(({ start }) => start)).toEqual(starts);
  expect(notes.join()).toContain(`--skew ${skewMs}ms`);
});

it("hatches the overlap of a semaphore that has more holders than are drawn", async () => {
  const names = Array.from({ length: 21 }, (_, index) => `c${index}`);
  const steps = [...names.map((name, at) => `${name}+${at}`), ...names.map((name, at) => `${name}-${50 + at}`)];
  expect((await drawn(logOf(steps.join(" ")), { permits: 20 })).overlaps).toMatchObject([{ start: 20, end: 50 }]);
});

const overlapAt = (times) => ({
  "log.csv": csv(...["A,acquired", "B,acquired", "A,released", "B,released"].map((row, at) => `${times[at]},${row},k`)),
});

it("keeps a log's µs and ns, in the story and in the picture", async () => {
  const times = ["000000000", "000000250", "000040250", "000450250"].map((ns) => `2025-06-30T23:59:59.${ns}Z`);
  const { story, overlaps, clock } = await drawn(overlapAt(times));
  expect(story.map(({ timeMs }) => timeMs)).toEqual([0, 0.00025, 0.04025, 0.45025]);
  expect(story[3].text).toContain("after 450 µs");
  expect(whenWords(clock, overlaps[0].start, overlaps[0].end)).toBe(
    "0.00025 ms to 0.04025 ms (40 µs)\n2025-06-30 23:59:59.000000250 UTC to\n2025-06-30 23:59:59.000040250 UTC",
  );
});

it.each([
  ["an offset", (at) => `2025-07-01T01:59:5${6 + at}.5+02:00`, {}, "\n2025-07-01 00:00:00.500 UTC"],
  ["no zone", (at) => `2025-07-01 08:00:0${at}`, {}, "\n2025-07-01 08:00:04.000"],
  ["epoch numbers", (at) => 1_700_000_000_000 + at, {}, "\n2023-11-14 22:13:24.000 UTC"],
  ["counters", (at) => at, {}, ""],
  ["counters in a given unit", (at) => at, { timeUnit: "s" }, ""],
])("gives the date and time that a log with %s has", async (_, timeAt, options, date) => {
  const { clock } = await drawn(overlapAt([0, 1, 2, 3].map(timeAt)), options);
  expect(whenWords(clock, 4000)).toBe(`at 4,000 ms${date}`);
});

it("hatches where the bars meet, when one file has coarser times", async () => {
  const at = (time, row) => `2025-07-01T08:00:${time}Z,${row},k`;
  const { overlaps } = await drawn({
    "fine.csv": csv(at("00.250", "A,acquired"), at("09.000", "A,released")),
    "coarse.csv": csv(at("00", "B,acquired"), at("02", "B,released"), at("04", "C,acquired"), at("05", "C,released")),
  });
  expect(overlaps).toMatchObject([
    { start: 250, end: 2000 },
    { start: 4000, end: 5000 },
  ]);
});

it("says which file each hold is from", async () => {
  const { lane } = await drawn({
    "east.csv": csv("0,A,acquired,k", "9,A,released,k"),
    "west.csv": csv("5,B,acquired,k", "12,B,released,k"),
  });
  expect(lane("B").bars).toMatchObject([
    { label: expect.stringMatching(/west.csv$/), detail: "B holds k (west.csv:2 to west.csv:3)" },
  ]);
});

it.each([
  [3, undefined],
  [5, "two-holders was found on 5 keys. The 3 with the most are shown, and not k3 and k4."],
  [15, expect.stringMatching(/on 15 keys.* not k3, .*k12 and 2 more keys\.$/)],
])("names the keys that get no finding, of %d", async (length, note) => {
  const rows = Array.from({ length }, (_, key) =>
    ["0,A,acquired", "1,B,acquired", "2,A,released", "3,B,released"].map((row) => `${row},k${key}`),
  );
  const { resultNotes } = await drawn({ "log.csv": csv(...rows.flat()) });
  expect(resultNotes.find((text) => text.includes("was found on"))).toEqual(note);
});

it("cuts a label at the end that tells clients apart", () => {
  const names = ["billing-worker-1", "billing-worker-2"];
  expect(fitted("billing-worker-2's lease", 90, names)).toMatch(/^….*2's lease$/);
  expect(fitted("billing-worker-2's lease", 90, ["billing-worker-2", "shop"])).toMatch(/^billing.*…$/);
});
