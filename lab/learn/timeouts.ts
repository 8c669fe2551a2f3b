import { isRetryOf } from "../explain/resends.js";
import type { EngineName } from "../model/history.js";
import { type Timeout, type Timeouts, timeoutWords } from "../model/timeouts.js";
import { after, afterFault, client, delay } from "../model/verbs.js";
import { duration } from "../model/words.js";
import { stalledMs } from "../trial/stalls.js";
import type { Trial } from "../trial/trial.js";
import { type ExperimentPlan, type LockOnEngine, NotLearned, runExperiment } from "./experiment.js";

/** How long replies are held back. A search on real servers has no time for more, nor for faults that outlast more. */
const HELD_MS = { sim: 35_000, real: 10_000 };

/** It is the second call's replies, since a first may load scripts and open connections. */
function holdingReplies(step: "call" | "exit", heldMs: number, ttlMs: number): ExperimentPlan {
  return {
    // The end of the wait that the lab gives it is no timeout of its own.
    waitMs: Math.max(3 * ttlMs, 2 * heldMs),
    clients: [client("A", { holdMs: 1, rounds: 2, restMs: Math.min(ttlMs / 10, 100) })],
    faults: [delay({ client: "A", when: after("A", step, { round: 2 }), direction: "replies", ms: 2 * heldMs })],
    experiment: {
      until: [after("A", "return", { round: 2 }), afterFault("delay", { plusMs: heldMs, orAtMs: heldMs })],
    },
  };
}

/** What the client did in a trial that ended with its replies still held back. */
export function timeoutIn(trial: Trial): Timeout | undefined {
  const { events, roundTripMs, endTime } = trial.history;
  const start = trial.faults[0]?.start ?? Infinity;
  const [held, ...later] = trial.commands.filter(({ time }) => time >= start);
  const call = trial.calls.at(-1);
  if (!held || !call) return undefined;
  // What it did at once did not wait for the reply, however long the machine made that take.
  const hasWaited = ({ time }: { time: number }): boolean =>
    time - held.time - stalledMs(trial, { start: held.time, end: time }) > roundTripMs;
  const endedAt = call.returned || call.end < endTime ? call.end : Infinity;
  const givesUpMs = endedAt < Infinity && hasWaited({ time: endedAt }) ? endedAt - held.time : undefined;

  const resent = later.find((command) => isRetryOf(held, command) && hasWaited(command));
  const hungUp = events.find((event) => event.type === "hang-up" && event.lastCommandAt >= start && hasWaited(event));
  const first = [resent, hungUp].flatMap((event) => event ?? []).sort((one, other) => one.time - other.time)[0];
  // A client that gives up may close the connection too.
  const triedAgain =
    first && endedAt - first.time > roundTripMs + stalledMs(trial, { start: first.time, end: endedAt });
  if (!triedAgain) return givesUpMs === undefined ? undefined : { givesUpMs };
  return { retry: { ms: (resent ?? first).time - held.time, by: resent ? "resending" : "reconnecting" }, givesUpMs };
}

/** Holds back the replies to an acquire, and beside that to a release. `engine` is the one that the search runs on. */
export async function learnTimeouts(
  target: LockOnEngine,
  engine: EngineName,
): Promise<{ timeouts?: Timeouts; notes: string[] }> {
  const heldMs = HELD_MS[engine === "sim" ? "sim" : "real"];
  const timeoutAt = async (step: "call" | "exit"): Promise<Timeout | undefined> =>
    timeoutIn(await runExperiment(target, holdingReplies(step, heldMs, target.ttlMs)));
  try {
    const [acquire, release] = await Promise.all([timeoutAt("call"), timeoutAt("exit")]);
    const timeouts = { acquire, release };
    const none = `Its client showed no timeout within ${duration(heldMs)}, and no fault is sized to outlast a longer one.`;
    const words = timeoutWords(timeouts);
    return { timeouts, notes: words ? [words] : engine === "sim" ? [] : [none] };
  } catch (error) {
    if (!(error instanceof NotLearned)) throw error;
    return { notes: [`The lab could not learn its client's timeouts, so no fault is sized by them. ${error.message}`] };
  }
}
