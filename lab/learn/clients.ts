import type { Fault } from "../model/faults.js";
import { MAX_TTL_MS } from "../model/limits.js";
import { range } from "../model/numbers.js";
import { type ClientPlan, clientName } from "../model/plan.js";
import { after, beforeCommand, client, partition } from "../model/verbs.js";
import { stalledMs } from "../trial/stalls.js";
import type { Stay, Trial } from "../trial/trial.js";

/** The fresh client of an experiment. */
export const RIVAL = "rival";

/** Clients that take the lock one after another, each when the one before has it. */
export const holders = (count: number, holdMs: number): ClientPlan[] =>
  range(count).map((index) =>
    client(clientName(index), { holdMs, ...(index > 0 && { start: after(clientName(index - 1), "enter") }) }),
  );

/** Holds back all that they send from their entry on, for a lock that lets go before its work has ended. */
export const cuttingOff = (clients: readonly ClientPlan[]): Fault[] =>
  clients.map(({ name }) =>
    partition({ client: name, when: beforeCommand(name, { since: "enter" }), forMs: 2 * MAX_TTL_MS }),
  );

export const stayOf = ({ stays }: Trial, name: string): Stay | undefined => stays.find(({ client }) => client === name);

const askedAt = ({ calls }: Trial): number => calls.find(({ client }) => client === RIVAL)?.began.time ?? 0;

/** From the rival's first call to its entry. */
export const rivalsWaitMs = (trial: Trial): number => (stayOf(trial, RIVAL)?.start ?? Infinity) - askedAt(trial);

/** How much the machine took out of the rival's wait. */
export const rivalsStallMs = (trial: Trial): number =>
  stalledMs(trial, { start: askedAt(trial), end: trial.history.endTime }, RIVAL);
