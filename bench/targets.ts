import { clientName } from "../lab/model/plan.js";
import { after, client, pause } from "../lab/model/verbs.js";
import { BASELINE, runBaseline } from "./baseline.js";
import { firstViolationMs } from "./first-violation.js";
import { type Measurement, measure, planFile } from "./measure.js";
import { figure, memoryOf, type Row, rateOf, timeOf, times } from "./row.js";

const LOCK = "set-nx-lua";
const LONG = ["test", LOCK, "--trials", "100000"];

function baselinePlan(): string {
  const { clients, ttlMs, workMs, maxPauseMs } = BASELINE;
  return planFile(LOCK, {
    seed: 1,
    ttlMs,
    waitMs: 3 * ttlMs,
    clients: Array.from({ length: clients }, (_, index) => client(clientName(index), { holdMs: workMs })),
    faults: [pause({ client: "A", when: after("A", "read"), forMs: maxPauseMs / 2 })],
  });
}

/** The lab against the chaos test that a team would write by hand, and against itself on fewer cores. */
export async function* measureTargets(): AsyncGenerator<Row> {
  const { trialsPerSecond, msPerViolation } = await runBaseline(60_000);
  yield { what: "baseline: the hand-written chaos test", measured: `${figure(trialsPerSecond)} trials/s` };
  yield { what: "baseline: mean time to a violation, unshrunk", measured: `${figure(msPerViolation)} ms` };
  const row = (what: string, measured: Measurement, against = trialsPerSecond): Row => ({
    what,
    measured: `${figure(rateOf(measured))} trials/s, ${memoryOf(measured)}`,
    ratio: times(rateOf(measured) / against),
  });

  const one = await measure(LONG, { oneCore: true });
  yield row(`\`test ${LOCK}\`, 100,000 trials, one core`, one);
  for (const lock of ["redlock", "examples/redis-semaphore-mutex.ts"])
    yield row(
      `\`test ${lock}\`, 20,000 trials, one core`,
      await measure(["test", lock, "--trials", "20000"], { oneCore: true }),
    );
  yield row(
    "the baseline's workload on `real`, 1,000 trials",
    await measure(["replay", baselinePlan(), "--engine", "real", "--trials", "1000"]),
  );

  const warmMs = await firstViolationMs(LOCK);
  yield {
    what: "mean time to a first violation, shrunk, in a running lab",
    measured: `${figure(warmMs)} ms`,
    ratio: times(msPerViolation / warmMs),
  };
  const cold = await measure(["test", LOCK, "--trials", "3"]);
  if (cold.report.results[0]?.verdict !== "violated") throw new Error("The first few trials showed no violation.");
  yield {
    what: "the same as a whole command, start-up and reports included",
    measured: timeOf(cold),
    ratio: times(msPerViolation / 1000 / cold.seconds),
  };

  const two = await measure([...LONG, "--workers", "2"]);
  yield row("two workers, against one worker on one core", two, rateOf(one));
  yield row(
    "two workers, against one worker whose lab has the other core",
    two,
    rateOf(await measure([...LONG, "--workers", "1"])),
  );
}
