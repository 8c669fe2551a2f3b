import { DEFAULT_KEY, type KeyState } from "../model/keys.js";
import { isAliveAt, type Mark } from "../model/marks.js";
import { bestMatch } from "../model/patterns.js";
import { isCancelledAcquiring, type Stay, type Trial } from "./trial.js";

/** What is known of a holder that wrote no mark of its own. `had` are those of its client. */
export function withoutMarks(stay: Stay, had: readonly Mark[], trial: Trial): { isHidden?: true; shared?: Mark } {
  if (isHidden(stay, trial)) return { isHidden: true };
  const shared = had.find((mark) => isAliveAt(mark, stay.start) && trial.partOf(mark)?.release !== "none");
  if (!shared) return {};
  // One whose last try met a fault may have gone in for want of an answer.
  return metFault(stay, trial) ? { isHidden: true } : { shared };
}

/** Whether a holder that left no mark may have been granted the lock all the same. */
function isHidden({ client, call, start }: Stay, trial: Trial): boolean {
  const commands = trial.commandsOf(client, { start: call.began.time, end: start });
  if (commands.length === 0) return false;
  // Whatever this lock is meant to be, one that wrote nothing did not get it.
  if (trial.keepsNobodyOut && commands.every(({ changes }) => changes.length === 0)) return false;
  // A key that is a hash of the lock's name was learned for one name only.
  const isKnown =
    trial.seesGrants && (call.key === DEFAULT_KEY || trial.marks.some(({ part }) => part?.lock === call.key));
  // So may one with the time in its name have been, for one minute or one day.
  const beside = trial.history.learned?.beside;
  const mayBeLock = ({ key }: KeyState): boolean =>
    trial.isLockKey(key) || (beside !== undefined && !bestMatch(key, beside));
  // A release that leaves the key in place may have written this holder's name there.
  const isPassedOn = ({ key, end, part }: Mark): boolean =>
    part !== undefined &&
    end?.by === "command" &&
    !end.replaced &&
    end.time >= call.began.time &&
    end.time <= start &&
    end.command.changes.some((state) => state.key === key && state.type === "string" && state.expiresAt !== null);
  return !isKnown || trial.marks.some(isPassedOn) || commands.some(({ changes }) => changes.some(mayBeLock));
}

function metFault({ client, call, start }: Stay, trial: Trial): boolean {
  if (isCancelledAcquiring(call)) return true;
  const askedAt = trial.commandsOf(client, { start: call.began.time, end: start }).at(-1)?.time ?? call.began.time;
  const faults = trial.faultsTouching(client).filter((span) => span.fault.kind !== "pause" && span.start <= start);
  return faults.some(({ fault, end }) => end >= askedAt || fault.kind === "error-reply");
}
