import { majorityOf } from "../model/lock.js";
import { isAliveAt, type Mark, type MarkEnd } from "../model/marks.js";
import type { Span } from "./spans.js";
import type { Stay, Trial } from "./trial.js";

/** What the servers gave a holder. */
export interface Grant {
  /** What it wrote while acquiring and still had on entering; or, if all that was gone by then, what it had last. */
  marks: Mark[];
  /** When the earliest of them was written. Where that is in doubt, the earliest that it can have been. */
  time: number;
  /** False when no mark was seen, or when they may be those of another call on the same client. */
  certain: boolean;
}

export const nodesOf = (marks: readonly Mark[]): number[] => [...new Set(marks.map(({ node }) => node))].sort();

export const isRemovedBy = ({ end }: Mark, client: string): boolean =>
  end?.by === "command" && end.command.client === client;

/** Whether the command that ended a mark put another string under its key. */
export const isReplaced = ({ end, key }: Mark): boolean =>
  end?.by === "command" && end.command.changes.some((state) => state.key === key && state.type === "string");

/**
 * A key that others write over while its writer's other key stands is a record beside the lock, and not the lock.
 * A much longer-lived other key does not count: that one is the record.
 */
function isSideRecord(mark: Mark, written: readonly Mark[]): boolean {
  const touchedAt = firstOverwrite(mark);
  if (touchedAt === Infinity) return false;
  return written.some(
    (other) =>
      other.node === mark.node &&
      other.key !== mark.key &&
      (other.lease?.ms ?? 0) <= 2 * (mark.lease?.ms ?? 0) &&
      isAliveAt(other, touchedAt) &&
      firstOverwrite(other) > touchedAt,
  );
}

function firstOverwrite(mark: Mark): number {
  const replacedAt = isReplaced(mark) && !isRemovedBy(mark, mark.writer) ? mark.end?.time : undefined;
  return mark.tampering[0]?.time ?? replacedAt ?? Infinity;
}

/** Gives each stay's grant. Stays must be asked for in order of entry. */
export function grantFinder(trial: Trial): (stay: Stay) => Grant {
  /** Marks known to be one call's, and so no other's. */
  const settled = new Set<Mark>();

  return (stay) => {
    const { client, call, start } = stay;
    const firstWrite = (mark: Mark): number => mark.writes.find((time) => time >= call.began.time) ?? Infinity;
    const earliest = (marks: Mark[]): number => Math.min(...marks.map(firstWrite));
    const isGivenBack = (mark: Mark): boolean => !isAliveAt(mark, start) && isRemovedBy(mark, client);
    const acquiring = { start: call.began.time, end: start };
    const own = trial.leasesOf(client, acquiring).filter((mark) => firstWrite(mark) <= start);
    const all = own.filter((mark) => !isSideRecord(mark, own));
    const written = all.filter((mark) => !isGivenBack(mark));
    const hasSiblings = trial.callsOf(client, acquiring).some((other) => other !== call && other.end > call.began.time);
    if (written.length === 0) {
      const time = hasSiblings ? call.began.time : lastCommandTime(trial, client, acquiring);
      return { marks: oneForEachKey(all.toReversed()), time, certain: false };
    }

    const unsettled = hasSiblings ? written.filter((mark) => !settled.has(mark)) : written;
    const candidates = unsettled.length > 0 ? unsettled : written;
    const alive = candidates.filter((mark) => isAliveAt(mark, start));
    if (hasSiblings && alive.length < candidates.length) {
      // The servers cannot tell two calls of one client apart. The oldest grant promises least.
      const time = earliest(candidates);
      return { marks: trial.lock.permits > 1 ? candidates : oneForEachKey(candidates), time, certain: false };
    }
    const isWhole = nodesOf(alive).length >= Math.min(majorityOf(trial.lock.nodes), nodesOf(candidates).length);
    const marks = isWhole ? alive : [...new Set([...alive, ...oneForEachKey(candidates.toReversed())])];
    for (const mark of marks) settled.add(mark);
    return { marks, time: earliest(marks), certain: !hasSiblings || oneForEachKey(marks).length === marks.length };
  };
}

function oneForEachKey(marks: Mark[]): Mark[] {
  return marks.filter((mark) => marks.find(({ node, key }) => node === mark.node && key === mark.key) === mark);
}

/** With no mark to go by, a lock was granted no sooner than its last word with a server. */
function lastCommandTime(trial: Trial, client: string, acquiring: Span): number {
  const last = trial.lock.nodes === 1 ? trial.commandsOf(client, acquiring).at(-1) : undefined;
  return last?.time ?? acquiring.start;
}

/** The end of the mark without which too few servers bore the lock, if that came by `time`. */
export function lossOf({ marks }: Grant, trial: Trial, time: number): (MarkEnd & { mark: Mark }) | undefined {
  if (marks.every((mark) => isAliveAt(mark, time))) return undefined;
  const nodes = new Set(nodesOf(marks));
  const needed = Math.min(majorityOf(trial.lock.nodes), nodes.size);
  // Of several marks under one key, any may be this call's and the rest its siblings'.
  const isLast = (mark: Mark, at: number): boolean =>
    !marks.some((other) => other.node === mark.node && other.key === mark.key && isAliveAt(other, at));
  const ends = marks.flatMap((mark) =>
    mark.end && mark.end.time <= time && isLast(mark, mark.end.time) ? [{ mark, ...mark.end }] : [],
  );
  return ends
    .sort((first, second) => first.time - second.time)
    .find(({ mark }) => nodes.delete(mark.node) && nodes.size < needed);
}
