import { TRUSTED_SHARE } from "../model/marks.js";
import type { Promises } from "../model/profile.js";
import type { Hold } from "../trial/claims.js";
import type { Trial } from "../trial/trial.js";
export const mutualExclusion = (permits: number): string =>
  permits === 1 ? "One holder at a time." : `At most ${permits} holders at a time.`;

export const RISING_TOKENS = "Each grant has a greater token than all before it.";

export const NOTHING_LEFT = "Once a call has settled, it keeps nobody out.";

export const promisesOf = ({ stays: [stay], lock }: Trial): Promises => ({
  tellsOfLoss: stay?.enter.signs ?? false,
  renews: lock.renews,
  token: stay?.enter.token !== undefined,
  sequencer: Boolean(stay?.enter.sequencer),
  survives: [...lock.survives],
});

export const PROMISE_WORDS = {
  tellsOfLoss: "tells its holder when the lock is lost",
  renews: "renews its lease",
  token: "gives a fencing token",
  sequencer: "gives a sequencer",
} as const;

export function claimsOf({ tellsOfLoss, renews, token, sequencer, survives }: Promises): string {
  const lease = tellsOfLoss
    ? PROMISE_WORDS.tellsOfLoss
    : `${renews ? `${PROMISE_WORDS.renews}, but ` : ""}does not tell its holder when the lock is lost`;
  const gifts = [...(token ? [PROMISE_WORDS.token] : []), ...(sequencer ? [PROMISE_WORDS.sequencer] : [])];
  return [lease, ...gifts, ...survives.map((fault) => `claims to survive ${fault}`)].join(", and ");
}

/** What a holder could rely on, as the sentence that a bug breaks. */
export function promiseTo({ client, enter, isKnownStale }: Hold, trial: Trial): string {
  if (isKnownStale) return "A lock does not begin the work on a lease that it can know to be over.";
  if (enter.signs) return `While ${client}'s signal is not aborted and isValid() is true, ${client} holds the lock.`;
  if (trial.lastsWhileConnected)
    return `The lock lasts as long as its connection, so ${client} holds it until a fault gets in the way.`;
  if (trial.lock.renews) return `The lock renews its lease, so ${client} holds it until a fault gets in the way.`;
  return `The lock gives no sign of loss, so ${client} may count on ${TRUSTED_SHARE * 100}% of its TTL from the grant.`;
}
