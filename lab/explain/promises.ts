import { TRUSTED_SHARE } from "../model/marks.js";
import type { Hold } from "../trial/claims.js";
import type { Trial } from "../trial/trial.js";
export const mutualExclusion = (permits: number): string =>
  permits === 1 ? "One holder at a time." : `At most ${permits} holders at a time.`;

export const RISING_TOKENS = "Each grant has a greater token than all before it.";

export const NOTHING_LEFT = "Once a call has settled, it keeps nobody out.";

export function claimsOf({ stays: [stay], lock }: Trial): string {
  const lease = stay?.enter.signs
    ? "tells its holder when the lock is lost"
    : `${lock.renews ? "renews its lease, but " : ""}does not tell its holder when the lock is lost`;
  const token = stay?.enter.token === undefined ? [] : ["gives a fencing token"];
  const sequencer = stay?.enter.sequencer ? ["gives a sequencer"] : [];
  return [lease, ...token, ...sequencer, ...lock.survives.map((fault) => `claims to survive ${fault}`)].join(", and ");
}

/** What a holder could rely on, as the sentence that a bug breaks. */
export function promiseTo({ client, enter, isKnownStale }: Hold, trial: Trial): string {
  if (enter.signs) return `While ${client}'s signal is not aborted and isValid() is true, ${client} holds the lock.`;
  if (isKnownStale) return "A lock does not begin the work on a lease that it can know to be over.";
  if (trial.lastsWhileConnected)
    return `The lock lasts as long as its connection, so ${client} holds it until a fault gets in the way.`;
  if (trial.lock.renews) return `The lock renews its lease, so ${client} holds it until a fault gets in the way.`;
  return `The lock gives no sign of loss, so ${client} may count on ${TRUSTED_SHARE * 100}% of its TTL from the grant.`;
}
