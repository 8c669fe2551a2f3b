import { expect, it } from "vitest";
import type { History, HistoryEvent } from "../../lab/model/history.js";
import { timelineOf } from "../../reports/timeline/build.js";

function timeline(events: HistoryEvent[], { permits = 1, focus = 0 } = {}) {
  const sorted = events.toSorted((first, second) => first.time - second.time);
  const plan = { seed: 1, ttlMs: 1000, waitMs: 3000, clients: [], faults: [] };
  const history: History = {
    format: 1,
    engine: "sim",
    plan,
    roundTripMs: 5,
    events: sorted,
    endTime: sorted.at(-1)?.time ?? 0,
  };
  return timelineOf(history, { nodes: 1, permits, renews: false, survives: [], fair: false }, [focus]);
}

const stay = (client: string, start: number, end: number, key = "stock"): HistoryEvent[] => [
  { type: "call", client, call: start, time: start, key },
  { type: "enter", client, call: start, time: start, signs: false },
  { type: "exit", client, call: start, time: end, how: "done" },
  { type: "return", client, call: start, time: end },
];

it("marks an overlap for just as long as too many are inside, counting from the first call", () => {
  const events = [...stay("A", 10, 110), ...stay("B", 30, 90), ...stay("C", 50, 130)];
  expect(timeline(events).overlaps).toEqual([{ start: 20, end: 100, clients: ["A", "B", "C"] }]);
  expect(timeline(events, { permits: 2 }).overlaps).toEqual([{ start: 40, end: 80, clients: ["A", "B", "C"] }]);
});

it("marks no overlap across keys, or where one leaves as the next enters", () => {
  expect(timeline([...stay("A", 0, 50), ...stay("B", 50, 90), ...stay("C", 10, 80, "till")]).overlaps).toEqual([]);
});

it("collapses failed polls into one message", () => {
  const polls = [10, 20, 30].map(
    (time): HistoryEvent => ({
      type: "command",
      time,
      client: "B",
      node: 0,
      args: ["set", "stock", `v${time}`],
      reply: "nil",
      changes: [],
    }),
  );
  expect(timeline([...stay("A", 0, 50), ...polls]).messages).toMatchObject([
    { time: 10, command: "SET stock v10", repeats: { count: 3, until: 30 } },
  ]);
});

it("keeps a long history small, and keeps the part around the finding", () => {
  const calm = Array.from({ length: 2000 }, (_, round) => stay("A", round * 10, round * 10 + 5)).flat();
  const long = timeline([...calm, ...stay("B", 15_001, 15_003)], { focus: 15_001 });
  expect(JSON.stringify(long).length).toBeLessThan(100_000);
  expect(long.notes).toEqual([expect.stringContaining("leaves out 1,601 items")]);
  expect(long.lanes.map(({ bars }) => bars.some(({ start, end }) => start <= 15_001 && end > 15_001))).toEqual([
    true,
    true,
  ]);
});
