import { momentOf, type StoryMoment } from "../explain/explanation.js";
import { exchangeWords, faultClause } from "../explain/fault-words.js";
import { RISING_TOKENS } from "../explain/promises.js";
import { commandsOfCall, grantingCommand, sender, wayIn } from "../explain/suspects.js";
import type { CommandEvent } from "../model/history.js";
import { type Token, tokenValue } from "../model/history.js";
import { isLock } from "../model/marks.js";
import { fromBytes } from "../model/words.js";
import type { Hold } from "../trial/claims.js";
import type { Trial } from "../trial/trial.js";
import { bugUnlessExcused, excuseAt } from "./blame.js";
import { type Check, type Detection, groupedByKey } from "./detection.js";

const tokenOf = (hold: Hold): number | bigint => tokenValue(hold.enter.token as Token);

/** A token repeated, or ran against the order of the grants. */
export const tokenOrder: Check = (trial, holds) => {
  if (trial.lock.permits > 1) return [];
  return groupedByKey(holds.filter(({ enter }) => enter.token !== undefined)).flatMap((group) => {
    const highest: Highest[] = [];
    return group.flatMap((later, index) => {
      const [token, grantTime] = [tokenOf(later), later.grant.time];
      let other = firstSuspect(highest, token, grantTime);
      while (other < index && !isOutOfOrder(group[other] as Hold, later, trial)) other++;
      const upToHere = { token, grantTime, ...highest.at(-1) };
      if (token > upToHere.token) upToHere.token = token;
      if (grantTime > upToHere.grantTime) upToHere.grantTime = grantTime;
      highest.push(upToHere);
      return other < index ? [detection(group[other] as Hold, later, trial)] : [];
    });
  });
};

/** The highest token and the latest grant up to one holder. */
interface Highest {
  token: number | bigint;
  grantTime: number;
}

/** All before it had a lower token and no later grant, and so are in order. */
function firstSuspect(highest: readonly Highest[], token: number | bigint, grantTime: number): number {
  let [low, high] = [0, highest.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const upToHere = highest[middle] as Highest;
    if (upToHere.token < token && upToHere.grantTime <= grantTime) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** `earlier` entered first, which says nothing of the grants: a holder can be slow to learn of its own. */
function isOutOfOrder(earlier: Hold, later: Hold, trial: Trial): boolean {
  if (earlier.enter.token === later.enter.token) return true;
  const rises = tokenOf(earlier) < tokenOf(later);
  if (earlier.start < later.call.began.time) return !rises;
  if (trial.lock.nodes > 1 || !earlier.grant.certain || !later.grant.certain) return false;
  return earlier.grant.time !== later.grant.time && rises !== earlier.grant.time < later.grant.time;
}

/** The command whose reply was the token. */
const drawingOf = ({ call, start, enter }: Hold, trial: Trial): CommandEvent | undefined =>
  commandsOfCall(call, { start: call.began.time, end: start }, trial).findLast(
    ({ reply, changes }) => changes.length > 0 && reply.split(/[^-\d]+/).includes(String(enter.token)),
  );

/** Where each token was drawn apart from its grant, and how a key that a drawing had changed went. */
function drawingLines(holds: readonly Hold[], trial: Trial): StoryMoment[] {
  return holds.flatMap((hold) => {
    const command = drawingOf(hold, trial);
    if (!command) return [];
    const counters = trial.marks.filter(
      (mark) => !isLock(mark) && mark.node === command.node && mark.writes.includes(command.time),
    );
    const ends = counters.flatMap(({ key, end }) =>
      end && end.by !== "command"
        ? [{ time: end.time, text: `the key ${fromBytes(key)} ${end.by === "expiry" ? "expires" : "is lost"}` }]
        : [],
    );
    const text = `draws its token with ${exchangeWords(command)}`;
    return [...(command === grantingCommand(hold, trial) ? [] : [momentOf(command, text)]), ...ends];
  });
}

function detection(earlier: Hold, later: Hold, trial: Trial): Detection {
  const repeats = earlier.enter.token === later.enter.token;
  return {
    ...bugUnlessExcused(trial, "token-order", repeats ? "repeated-token" : "reordered-token", later.start),
    explain() {
      const excuse = excuseAt(trial, later.start);
      const after = excuse ? ` after ${faultClause(excuse, trial.lock.nodes)}` : "";
      const [first, second] = tokenOf(earlier) < tokenOf(later) ? [later, earlier] : [earlier, later];
      const what = repeats
        ? `${earlier.client} and ${later.client} were both given token ${later.enter.token}`
        : `${first.client} was granted the lock before ${second.client}, yet got token ${first.enter.token} against ${second.enter.token}`;
      return {
        summary: `${what}${after}, so the stock cannot tell which of them is the newer holder.`,
        promise: RISING_TOKENS,
        climax: {
          client: later.client,
          text: `enters with token ${later.enter.token}, and ${earlier.client} had ${earlier.enter.token}`,
        },
        suspect:
          sender(drawingOf(later, trial), `the command that drew ${later.client}'s token`, trial) ??
          wayIn(later, false, trial),
        asides: drawingLines([earlier, later], trial),
        clients: [earlier.client, later.client],
        since: Math.min(earlier.grant.time, later.grant.time),
      };
    },
  };
}
