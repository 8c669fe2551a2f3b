import type { TrialWatcher } from "../engines/real/clients/trial-client.js";
import type { History } from "../model/history.js";
import { NOTHING_LEARNED } from "../model/learned.js";
import type { Plan } from "../model/plan.js";
import { after, at, client } from "../model/verbs.js";
import { stalledMs } from "../trial/stalls.js";
import { type Guarantees, Trial } from "../trial/trial.js";

const HOLD_MS = 1000;
const TRIES = 3;

export type RunShared = (plan: Plan, watcher?: TrialWatcher) => Promise<History>;

/** All that must be the same with a neighbour as without. */
function outcomeOf({ history, stays: [stay], calls: [call], commands }: Trial): string {
  const writes = commands.filter(({ changes }) => changes.length > 0);
  return JSON.stringify([
    history.problem?.kind,
    stay?.exit?.how,
    stay?.looks.every(({ good }) => good),
    call?.returned?.error === undefined,
    writes.some(({ time }) => time >= (call?.began.time ?? 0) && time <= (stay?.start ?? 0)),
    writes.some(({ time }) => time >= (stay?.end ?? 0)),
  ]);
}

const waitOf = ({ stays: [stay] }: Trial): number => (stay ? stay.start - stay.call.began.time : 0);

/** Both trials begin when the servers of both are ready. */
function sideBySide(run: RunShared, plan: Plan): Promise<History[]> {
  const arrivals: (() => void)[] = [];
  const ready = Promise.all([0, 1].map(() => new Promise<void>((arrive) => arrivals.push(arrive))));
  const began = (arrive: () => void) => async (): Promise<void> => {
    arrive();
    await ready;
  };
  return Promise.all(arrivals.map((arrive) => run(plan, { began: began(arrive) }).finally(arrive)));
}

/**
 * Whether two clients in one process, with one key on different servers, each do just what one does alone. A global
 * client or a table by key would make them disturb each other. Nothing if the machine kept the lab from telling.
 */
export async function getsOnWithNeighbours(run: RunShared, like: Plan, lock: Guarantees): Promise<boolean | undefined> {
  const ttlMs = Math.max(like.ttlMs, 3 * HOLD_MS);
  // The call comes when both have connected.
  const clients = [client("A", { start: at(HOLD_MS / 4), holdMs: HOLD_MS })];
  const until = [after("A", "return", { plusMs: HOLD_MS / 10, orAtMs: 3 * ttlMs })];
  const plan = { ...like, ttlMs, waitMs: ttlMs, clients, faults: [], experiment: { until } };
  const trialOf = (history: History): Trial => new Trial({ ...history, learned: NOTHING_LEARNED }, lock);
  const alone = trialOf(await run(plan));
  const isSame = (trial: Trial): boolean =>
    outcomeOf(trial) === outcomeOf(alone) && waitOf(trial) < waitOf(alone) + HOLD_MS / 2;
  const isSpoilt = (trial: Trial): boolean =>
    trial.history.problem?.kind === "harness" || stalledMs(trial, { start: 0, end: Infinity }) > HOLD_MS / 4;
  for (let tries = 0; tries < TRIES && !alone.history.problem; tries++) {
    const both = (await sideBySide(run, plan)).map(trialOf);
    if (both.every(isSame)) return true;
    if (!both.some(isSpoilt)) return false;
  }
  return undefined;
}
