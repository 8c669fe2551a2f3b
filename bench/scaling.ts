import type { LockUnderTest } from "../lab/learn/lock-under-test.js";
import { clientName, type Plan } from "../lab/model/plan.js";
import { after, client, pause } from "../lab/model/verbs.js";
import { type Measurement, measure, planFile } from "./measure.js";
import { figure, memoryOf, type Row, timeOf, times } from "./row.js";
import { onWarmLock } from "./warm.js";

const LOCK = "watchdog";
const TTL_MS = 1000;
const EVENTS_TIMED = 400_000;

const crowd = (clients: number, rounds: number): Plan => ({
  seed: 1,
  ttlMs: TTL_MS,
  waitMs: 3 * TTL_MS,
  clients: Array.from({ length: clients }, (_, index) => client(clientName(index), { holdMs: 50, restMs: 50, rounds })),
  faults: [pause({ client: "A", when: after("A", "worked"), forMs: 2 * TTL_MS })],
});

interface Size {
  events: number;
  ms: number;
  whole: Measurement;
}

async function sizeOf({ runner, lock }: LockUnderTest, plan: Plan): Promise<Size> {
  const events = (await runner.run(lock, plan)).events.length;
  const repeats = Math.ceil(EVENTS_TIMED / events);
  const startedAt = performance.now();
  await runner.summarise(lock, Array(repeats).fill(plan));
  const ms = (performance.now() - startedAt) / repeats;
  return { events, ms, whole: await measure(["replay", planFile(LOCK, plan), "--trials", "20"], { sampleMs: 50 }) };
}

const growth = (time: number, memory: number, events: number): string =>
  `time ${times(time)}, memory ${times(memory)}, events ${times(events)}`;

/** Time and memory at ten times the clients, rounds or trials, beside how much the events grow. */
export async function* measureScaling(): AsyncGenerator<Row> {
  yield* await onWarmLock(LOCK, TTL_MS, async (tested) => {
    const words = ({ events, ms, whole }: Size): string =>
      `${figure(events)} events, ${figure(ms)} ms, ${memoryOf(whole)}`;
    const usual = await sizeOf(tested, crowd(5, 10));
    const rows: Row[] = [{ what: "one trial of 5 clients × 10 rounds, judged", measured: words(usual) }];
    for (const [what, plan] of [
      ["clients", crowd(50, 10)],
      ["rounds", crowd(5, 100)],
    ] as const) {
      const large = await sizeOf(tested, plan);
      const memory = large.whole.peakMegabytes / usual.whole.peakMegabytes;
      rows.push({
        what: `10 × the ${what}`,
        measured: words(large),
        ratio: growth(large.ms / usual.ms, memory, large.events / usual.events),
      });
    }
    return rows;
  });
  const few = await measure(["test", LOCK, "--trials", "10000"]);
  yield { what: `\`test ${LOCK}\`, 10,000 trials`, measured: `${timeOf(few)}, ${memoryOf(few)}` };
  const many = await measure(["test", LOCK, "--trials", "100000"]);
  yield {
    what: "10 × the trials",
    measured: `${timeOf(many)}, ${memoryOf(many)}`,
    ratio: growth(many.seconds / few.seconds, many.peakMegabytes / few.peakMegabytes, many.trials / few.trials),
  };
}
