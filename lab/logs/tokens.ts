import type { Events } from "./events.js";
import type { Holds } from "./holds.js";
import type { Rules } from "./options.js";
import type { Violation } from "./violation.js";

type TokenValue = number | bigint;

/** Visits each hold whose token was given before, or is below that of a hold which surely entered before it. */
export function forEachTokenFault(holds: Holds, events: Events, rules: Rules, visit: (fault: Violation) => void): void {
  if (rules.permits > 1 || events.withToken === 0) return;
  const tokenOf = (hold: number): TokenValue | undefined => events.token(holds.acquire(hold));
  if (rises(holds.size, tokenOf)) return;

  const firstHolds = new Map<TokenValue, number>();
  const latestHolds = new Map<number, number>();
  let highest: { hold: number; token: TokenValue } | undefined;
  let settled = 0;
  for (let entrant = 0; entrant < holds.size; entrant++) {
    const row = holds.acquire(entrant);
    const token = tokenOf(entrant);
    const own = latestHolds.get(events.clientId(row));
    latestHolds.set(events.clientId(row), entrant);
    if (token === undefined) continue;
    for (; settled < entrant && holds.start(settled) + rules.skew < events.time(row); settled++) {
      const earlier = tokenOf(settled);
      if (earlier !== undefined && (!highest || earlier > highest.token)) highest = { hold: settled, token: earlier };
    }
    const first = firstHolds.get(token);
    if (first === undefined) firstHolds.set(token, entrant);
    else {
      const firstRow = holds.acquire(first);
      const isOwn = events.clientId(firstRow) === events.clientId(row);
      const mayBeOneGrant = isOwn && (rules.reentrant || events.time(firstRow) === events.time(row));
      if (!mayBeOneGrant) visit({ cause: "repeated-token", entrant, others: [first], skew: undefined });
      continue;
    }
    if (!highest || token > highest.token || holds.start(highest.hold) + rules.skew >= events.time(row)) continue;
    // A log shows entries and not grants. The lock is surely to blame only if this client asked after the other
    // had entered, which is known where it makes one call at a time and was still in its last hold then.
    const isSequential = own !== undefined && events.trace(row) === 0 && holds.end(own) <= events.time(row);
    const askedLater =
      isSequential && (own === highest.hold || holds.end(own) > holds.start(highest.hold) + rules.skew);
    const skew = events.time(row) - holds.start(highest.hold);
    visit({ cause: askedLater ? "reordered-token" : "stale-token", entrant, others: [highest.hold], skew });
  }
}

/** The usual case, which needs no memory. */
function rises(size: number, tokenOf: (hold: number) => TokenValue | undefined): boolean {
  let last: TokenValue = -Infinity;
  for (let hold = 0; hold < size; hold++) {
    const token = tokenOf(hold);
    if (token !== undefined && token <= last) return false;
    last = token ?? last;
  }
  return true;
}
