import { cureForLog } from "../explain/cures.js";
import { mutualExclusion, RISING_TOKENS } from "../explain/promises.js";
import type { StoryLine } from "../model/finding.js";
import type { Result } from "../model/report.js";
import { listed } from "../model/words.js";
import type { Events } from "./events.js";
import { excerptOf, type KeyLog, withNeighbours } from "./excerpt.js";
import type { Holds } from "./holds.js";
import { NS_PER_MS, type Rules } from "./options.js";
import { CAUSES, type LogCause, type Violation } from "./violation.js";
import { nsDuration, skewInMs } from "./words.js";

const MAX_OTHERS_SHOWN = 8;

function summaryOf({ cause, entrant, others }: Violation, holds: Holds, events: Events, rules: Rules): string {
  const [row, first] = [holds.acquire(entrant), holds.acquire(others[0] ?? entrant)];
  const [client, key, earlier] = [events.client(row), events.key(row), events.client(first)];
  const age = nsDuration(events.time(row) - events.time(first));
  const names =
    others.length > MAX_OTHERS_SHOWN
      ? [`${others.length} others`]
      : others.map((hold) => events.client(holds.acquire(hold)));
  const entry = `${client} acquired ${key} while ${listed(names)} still held it`;
  const ttl = `the TTL of ${nsDuration(rules.ttl ?? 0)}`;
  const lower = `${client} acquired ${key} with token ${events.token(row)}, ${age} after ${earlier} did with ${events.token(first)}`;
  const what: Record<LogCause, string> = {
    "two-holders": `${entry}, ${age} after ${earlier} did.`,
    "double-grant": `${entry}, only ${age} after ${earlier} did and well within ${ttl}.`,
    "lease-expired": `${entry}. ${earlier} had been inside for ${age}, against ${ttl}.`,
    reentry: `${client} acquired ${key} again while it still held it.`,
    "repeated-token": `${earlier} and ${client} were both given token ${events.token(row)} for ${key}.`,
    "reordered-token": `${lower}.`,
    "stale-token": `${lower}. Either it was held up until its lease was gone, or the tokens are out of order.`,
  };
  return what[cause];
}

/** A violation in words, with the excerpt that shows it. */
export function explain(violation: Violation, log: KeyLog): Result["findings"][number] {
  const { holds, events, rules } = log;
  const { cause, entrant, others, skew } = violation;
  const kind = { ...CAUSES[cause], cause };
  const concerned = [...others.slice(0, MAX_OTHERS_SHOWN), entrant];
  const shown = withNeighbours(concerned, holds);
  const zero = Math.min(...shown.map((hold) => events.time(holds.acquire(hold))));
  const msOf = (row: number): number => (events.time(row) - zero) / NS_PER_MS;
  const lineOf = (row: number, text: string): StoryLine => ({
    timeMs: msOf(row),
    client: events.client(row),
    text: `${text} (${events.place(row)})`,
  });
  const story = concerned.flatMap((hold): StoryLine[] => {
    const [acquire, release] = [holds.acquire(hold), holds.release(hold)];
    const token = events.token(acquire);
    const what = `${events.key(acquire)}${token === undefined ? "" : ` with token ${token}`}`;
    const entry = lineOf(acquire, `acquires ${what}${release === undefined ? ", and logs no release" : ""}`);
    const stay = nsDuration(holds.end(hold) - events.time(acquire));
    const exit = release === undefined ? [] : [lineOf(release, `releases after ${stay}`)];
    return [hold === entrant ? { ...entry, violation: true } : entry, ...exit];
  });
  return {
    ...kind,
    summary: summaryOf(violation, holds, events, rules),
    promise: kind.check === "overlap" ? mutualExclusion(rules.permits) : RISING_TOKENS,
    fix: cureForLog(cause),
    time: msOf(holds.acquire(entrant)),
    story: story.sort((first, second) => first.timeMs - second.timeMs),
    ...(skew !== undefined && { skewMs: skewInMs(skew) }),
    history: excerptOf(shown, others, zero, log),
  };
}
