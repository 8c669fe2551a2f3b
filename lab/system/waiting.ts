import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit, { type LimitFunction } from "p-limit";
import pTimeout from "p-timeout";

/** Far more than anything takes on a busy machine: only what is broken gets this far. */
export const DEADLINE_MS = 15_000;

/** `what` finishes the sentence "The lab waited 15 s for …". */
const overdue = (what: string, ms = DEADLINE_MS): string => `The lab waited ${ms / 1000} s for ${what}.`;

export function inTime<Value>(what: string, promise: Promise<Value>, ms = DEADLINE_MS): Promise<Value> {
  return pTimeout(promise, { milliseconds: ms, message: overdue(what, ms) });
}

export async function until(what: string, isSo: () => boolean | Promise<boolean>, everyMs = 2): Promise<void> {
  const giveUpAt = performance.now() + DEADLINE_MS;
  while (!(await isSo())) {
    if (performance.now() > giveUpAt) throw new Error(overdue(what));
    await sleep(everyMs);
  }
}

/** For what takes a whole core as it starts. Half the cores are left to the trials that are running. */
export const startLimiter = (): LimitFunction => pLimit(Math.max(1, Math.floor(availableParallelism() / 2)));
