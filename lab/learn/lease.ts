import type { Learned } from "../model/learned.js";
import { MAX_TTL_MS } from "../model/limits.js";
import type { Mark } from "../model/marks.js";
import { clientName } from "../model/plan.js";
import { after, client, kill } from "../model/verbs.js";
import type { Trial } from "../trial/trial.js";
import { cuttingOff, holders, RIVAL, rivalsStallMs, rivalsWaitMs, stayOf } from "./clients.js";
import type { Filling } from "./exclusion.js";
import { type LockOnEngine, runExperiment, trialOf } from "./experiment.js";

/** On real servers the lab must wait a lease out. */
const LONGEST_WAIT_MS = 65_000;
const WAIT_TTLS = 4;

export type MeasuredLease = Pick<Learned, "leaseMs" | "endedBy"> & {
  /** When a client that waited from the start got in, counted from the grant. */
  freedMs: number;
};

/** What the lease experiments go by. */
export interface KnownSoFar extends Pick<Filling, "holders" | "isCutOff" | "waitMs"> {
  learned: Learned;
  /** Whether it kept others out at its own TTL, and not only at a much longer one. */
  isAtTtl: boolean;
  /** How long a free lock takes at most. */
  promptMs: number;
}

/** The first holder's marks in the lock when it entered. */
function grantIn(trial: Trial): Mark[] {
  const [stay] = trial.stays;
  return stay ? trial.lockMarksOf(stay.client, { start: stay.start, end: stay.start }) : [];
}

/** The lease that the server was given for them: Infinity if they go with their connection. */
export function statedLeaseMs(trial: Trial): number | undefined {
  const [stay] = trial.stays;
  const marks = stay ? trial.lockMarksOf(stay.client, { start: stay.call.began.time, end: stay.start }) : [];
  const leases = marks
    .filter((mark) => mark.end?.by !== "command" || mark.end.time > (stay?.start ?? 0))
    .map(({ lease }) => lease?.ms);
  const known = leases.filter((ms) => ms !== undefined);
  if (!trial.history.learned?.eachSuffices) return known.length > 0 ? Math.min(...known) : undefined;
  return known.length > 0 && known.length === leases.length ? Math.max(...known) : undefined;
}

/** The TTL if it lies between the two, and otherwise the roundest number that does. */
export function likeliest(low: number, high: number, ttlMs: number): number {
  if (low <= ttlMs && ttlMs <= high) return ttlMs;
  for (let step = 10 ** Math.floor(Math.log10(high)); step > 1; step /= 10) {
    const rounded = [step, step / 2].map((unit) => Math.floor(high / unit) * unit).find((ms) => ms >= low);
    if (rounded) return rounded;
  }
  return Math.max(1, Math.floor(high));
}

/** A server's own figure, without the error of the lab's clock. */
export function tidied(statedMs: number, { ttlMs, history }: Trial): number {
  const errorMs = Math.min(history.roundTripMs, statedMs / 50) + 1;
  return likeliest(statedMs - errorMs, statedMs + (statedMs > 50 ? errorMs : 1), ttlMs);
}

/** Kills the holders as they enter. A fresh client comes `startMs` later, and tries for `waitMs`. */
async function afterKill(target: LockOnEngine, known: KnownSoFar, startMs: number, waitMs: number): Promise<Trial> {
  const { ttlMs } = target;
  const dying = holders(known.holders, ttlMs);
  const start =
    startMs > 0
      ? after("A", "enter", { plusMs: startMs })
      : after(clientName(known.holders - 1), "enter", { plusMs: known.promptMs });
  const kills = dying.map(({ name }) => kill({ client: name, when: after(name, "enter") }));
  const plan = {
    ttlMs,
    clients: [...dying, client(RIVAL, { start, late: startMs > 0, holdMs: 0, persistMs: waitMs })],
    faults: [...(known.isCutOff ? cuttingOff(dying) : []), ...kills],
    experiment: { until: [after(RIVAL, "enter"), after(RIVAL, "call", { plusMs: waitMs })] },
  };
  const isSpoilt = (trial: Trial): boolean => rivalsStallMs(trial) > Math.max(ttlMs, trial.history.endTime) / 2;
  return trialOf((await runExperiment(target, plan, isSpoilt)).history, target, known.learned);
}

/** Whether the rival got in past marks that the server had not ended. */
function wasSwept(trial: Trial): boolean {
  const [marks, entry] = [grantIn(trial), stayOf(trial, RIVAL)];
  return (
    entry !== undefined && marks.length > 0 && marks.every(({ end }) => end?.by !== "expiry" || end.time > entry.start)
  );
}

/** The two times between which a fresh client begins to get in at once. `high` is one at which it is known to. */
async function narrowed(getsIn: (ms: number) => Promise<boolean>, high: number, ttlMs: number, marginMs: number) {
  let low = 0;
  const tryAt = async (ms: number): Promise<void> => {
    if (ms <= low || ms >= high) return;
    if (await getsIn(ms)) high = ms;
    else low = ms;
  };
  for (const ms of [ttlMs + marginMs, ttlMs - marginMs]) await tryAt(ms);
  while (high === Infinity && low < MAX_TTL_MS) await tryAt(Math.min(32 * Math.max(low, ttlMs), MAX_TTL_MS));
  while (high < Infinity && high - low > 2 * marginMs + high / 1000) await tryAt((low + high) / 2);
  return { low, high };
}

/** Finds how long a dead holder keeps a fresh client out. `expectedMs` is what the server was told in an earlier trial. */
export async function measureLease(
  target: LockOnEngine,
  known: KnownSoFar,
  expectedMs: number | undefined,
): Promise<MeasuredLease> {
  const { ttlMs, isSimulated } = target;
  const { promptMs } = known;
  const patienceMs = isSimulated ? 0 : Math.min(LONGEST_WAIT_MS, (expectedMs ?? Infinity) + 1.5 * ttlMs);
  const waited = await afterKill(target, known, 0, Math.max(WAIT_TTLS * ttlMs, patienceMs));
  const enteredAt = waited.stays[0]?.start ?? 0;
  const grantedAt = Math.min(enteredAt, ...grantIn(waited).map(({ renewals }) => renewals.at(-1) ?? 0));
  const freedMs = (stayOf(waited, RIVAL)?.start ?? Infinity) - grantedAt;
  // A fresh client takes a round trip to connect.
  const comingAt = (ms: number): Promise<Trial> =>
    afterKill(target, known, Math.max(1, ms - (enteredAt - grantedAt) - waited.history.roundTripMs), promptMs);

  const statedMs = statedLeaseMs(waited);
  if (statedMs === Infinity) return { leaseMs: null, endedBy: "connection", freedMs };
  if (statedMs !== undefined && !wasSwept(waited)) {
    // A waiter that seldom asks may have slept through the end of a shorter lease.
    const justBefore = Math.min(statedMs - 2 * promptMs, MAX_TTL_MS);
    if (!isSimulated || justBefore <= 0 || !wasSwept(await comingAt(justBefore)))
      return { leaseMs: tidied(statedMs, waited), endedBy: "server", freedMs };
  }
  // A live holder kept the rival out for much longer than a dead one does.
  if (rivalsWaitMs(waited) <= promptMs && known.waitMs > 4 * promptMs && known.isAtTtl)
    return { leaseMs: null, endedBy: "connection", freedMs };
  const getsIn = async (ms: number): Promise<boolean> => stayOf(await comingAt(ms), RIVAL) !== undefined;
  const { low, high } = isSimulated
    ? await narrowed(getsIn, freedMs, ttlMs, 2 * promptMs)
    : { low: lastRefusal(waited, promptMs) - grantedAt, high: freedMs };
  if (high === Infinity) return { leaseMs: null, endedBy: "nothing", freedMs };
  const least = Math.max(low - promptMs, 0.8 * high);
  // A rival may count the lease from its own first look, which came late, and may have been slow to act on its end.
  const lateMs = isSimulated ? 0 : promptMs + rivalsStallMs(waited);
  const leaseMs = likeliest(least - lateMs <= ttlMs ? Math.min(least, ttlMs) : least, high + promptMs, ttlMs);
  return { leaseMs, endedBy: "clients", freedMs };
}

/** When the rival last asked and did not get in at once. */
export function lastRefusal(trial: Trial, promptMs: number, until = trial.history.endTime): number {
  const end = Math.min(until, (stayOf(trial, RIVAL)?.start ?? Infinity) - promptMs);
  return trial.commandsOf(RIVAL, { start: 0, end }).at(-1)?.time ?? 0;
}
