import type { Trial } from "../trial/trial.js";
export const mutualExclusion = (permits: number): string =>
  permits === 1 ? "One holder at a time." : `At most ${permits} holders at a time.`;

export const RISING_TOKENS = "Each grant has a greater token than all before it.";

export const NOTHING_LEFT = "Once a call has settled, it keeps nobody out.";

export function claimsOf({ stays: [stay], lock }: Trial): string {
  const lease = stay?.enter.signs
    ? "tells its holder when the lock is lost"
    : `${lock.renews ? "renews its lease, and " : ""}gives no sign of loss`;
  const token = stay?.enter.token === undefined ? [] : ["gives a fencing token"];
  const sequencer = stay?.enter.sequencer ? ["gives a sequencer"] : [];
  return [lease, ...token, ...sequencer, ...lock.survives.map((fault) => `survives ${fault}`)].join("; ");
}
