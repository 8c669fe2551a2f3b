import { exchangeWords } from "../explain/fault-words.js";
import type { FindingKind } from "../model/finding.js";
import type { CommandEvent } from "../model/history.js";
import { duration, shortened } from "../model/words.js";
import { isBrokenCommand, isRefusal, isUnknownCommand } from "../trial/commands.js";
import { worstStallMs } from "../trial/stalls.js";
import { type Trial, thrownByLock } from "../trial/trial.js";
import { whyDelayLeavesItOpen } from "./shortened-delay.js";

/** Why nobody got the lock, if nobody did. */
export function whyNeverHeld({ stays, calls, history }: Trial): string | undefined {
  if (stays.length > 0) return undefined;
  const error = calls.find(({ returned }) => returned?.error !== undefined)?.returned?.error;
  if (error !== undefined) return `Nobody ever got the lock. The first rejection was: "${error}"`;
  const how = calls.some(({ returned }) => returned) ? "returned without calling work()" : "never settled";
  const commands = history.events.filter((event) => event.type === "command");
  // One that the server could make no sense of is told in words of its own.
  const refused = commands.some(isBrokenCommand) ? undefined : commands.find(isRefusal);
  return `Nobody ever got the lock: withLock ${how}.${refused ? ` The first error was: ${exchangeWords(refused)}` : ""}`;
}

/** Why no work ran to its end, if none did though some began. It is asked of calm trials with brief work. */
export function whyNeverDone({ stays }: Trial): string | undefined {
  const [first] = stays;
  if (!first || stays.some(({ exit, looks }) => exit?.how === "done" && looks.every(({ good }) => good)))
    return undefined;
  const how = first.exit?.how;
  const why =
    how === "refused" ? "the stock refused its token or sequencer" : "the lock told it at once that it was lost";
  return how && `No work ever ran to its end. With no fault, ${first.client} got the lock, and ${why}.`;
}

/** A command that the server could make no sense of, through no doing of a fault. */
export function whyBroken({ history }: Trial): string | undefined {
  const isCalm = history.plan.faults.length === 0;
  // The simulator's own calm runs show what it lacks. A short search on real servers may have no calm trial.
  if (!isCalm && history.engine === "sim") return undefined;
  const fails = isCalm ? isBrokenCommand : isUnknownCommand;
  const broken = history.events.find((event) => event.type === "command" && fails(event));
  const what = isCalm ? "With no fault, one of its commands fails" : "One of its commands is unknown";
  return broken && `${what}: ${exchangeWords(broken as CommandEvent)}`;
}

/** A release or a renewal that fails is blamed by a check of its own, and a failure that kills the process by another. */
export const unlessBlamed = (broken: string | undefined, kinds: readonly FindingKind[]): string | undefined =>
  kinds.some(({ check, blame }) => blame === "bug" && ["unreleased", "needless-loss", "crash"].includes(check))
    ? undefined
    : broken;

/** What calls threw before any fault had fired. */
export function calmErrorsIn({ calls, faults }: Trial): string[] {
  const calm = calls.filter(({ returned }) => returned?.error && returned.time < (faults[0]?.start ?? Infinity));
  return calm.flatMap((call) => thrownByLock(call) ?? []).map((error) => shortened(error, 300));
}

/** A stall so large that the trial was not the one that its plan meant. */
export function whyStalled(trial: Trial): string | undefined {
  const stalledMs = worstStallMs(trial);
  if (stalledMs <= trial.ttlMs / 4) return undefined;
  return `The machine stalled for ${duration(stalledMs)}, so a fault may have missed its moment.`;
}

/** Why this trial did not put the lock to the test that its plan meant, so that finding nothing proves nothing. */
export function doubtAbout(trial: Trial): string | undefined {
  const { problem, plan } = trial.history;
  if (problem) return problem.message;
  const missed = plan.faults.find((_, index) => !trial.faults.some((span) => span.index === index));
  if (missed) return `The ${missed.kind} fault never fired.`;
  const untimely = trial.calls.find(({ began }) => began.untriggered);
  if (untimely) return `The moment for ${untimely.client} to ask for the lock never came.`;
  // A plan that cancels a call may well mean that nobody gets the lock.
  const neverHeld = trial.calls.some(({ cancel }) => cancel) ? undefined : whyNeverHeld(trial);
  return whyStalled(trial) ?? neverHeld ?? whyDelayLeavesItOpen(trial);
}
