import { overlap } from "../checks/overlap.js";
import type { Finding, FindingKind } from "../model/finding.js";
import type { History, HistoryEvent } from "../model/history.js";
import { DEFAULT_LOCK_DELAY_MS, SHORTENED_DELAY } from "../model/lock-delay.js";
import { duration } from "../model/words.js";
import { holdsOf } from "../trial/claims.js";
import type { Trial } from "../trial/trial.js";

const DEFAULT = duration(DEFAULT_LOCK_DELAY_MS);
const WAY_OUT = "Name a lock-delay for the session, and the lab changes nothing.";

/** A holder that works on past its session is just what a lock-delay is there to cover. */
const OUTLASTED_SESSION = ["silent-loss", "no-renewal", "short-lease"];

const hasShortenedDelay = ({ events }: History): boolean =>
  events.some((event) => event.type === "command" && event.args.includes(SHORTENED_DELAY));

/** What a result must say if the lab changed a request in any of these trials. */
export const notesOnShortenedDelay = (histories: readonly History[]): string[] =>
  histories.some(hasShortenedDelay)
    ? [
        "The lab changed its requests for sessions. They name no lock-delay, so it added one of a quarter of the " +
          `session's TTL: the default of ${DEFAULT} would outlast every fault. ${WAY_OUT}`,
      ]
    : [];

function restsOnShortenedDelay(
  { check, blame, cause, time }: FindingKind & { time: number },
  history: History,
): boolean {
  const isRecentLapse = (event: HistoryEvent): boolean =>
    event.type === "lapse" && event.time <= time && time < event.time + DEFAULT_LOCK_DELAY_MS;
  return (
    blame === "bug" &&
    (check === "overlap" || check === "lost-update") &&
    OUTLASTED_SESSION.includes(cause) &&
    hasShortenedDelay(history) &&
    history.events.some(isRecentLapse)
  );
}

const doubtOf = (summary: string): string =>
  `${summary} The default lock-delay of ${DEFAULT}, which the lab shortened, would not have been over, ` +
  `so the lab cannot tell whether this is a bug. ${WAY_OUT}`;

/** An overlap that the lock-delay which the lock had asked for might have prevented. */
export function whyDelayLeavesItOpen(trial: Trial): string | undefined {
  if (!hasShortenedDelay(trial.history)) return undefined;
  const open = overlap(trial, holdsOf(trial)).find((found) => restsOnShortenedDelay(found, trial.history));
  return open && doubtOf(open.explain().summary);
}

/** Leaves such bugs out of a result, and says why. */
export function withoutDelaysDoing<Found extends Finding & { history: History }>(
  all: readonly Found[],
): { findings: Found[]; doubt: string | undefined } {
  const open = all.filter((finding) => restsOnShortenedDelay(finding, finding.history));
  return { findings: all.filter((finding) => !open.includes(finding)), doubt: open[0] && doubtOf(open[0].summary) };
}
