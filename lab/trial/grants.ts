import { majorityOf } from "../model/lock.js";
import { isAliveAt, type Mark, type MarkEnd } from "../model/marks.js";
import { groupsOf, type Span } from "./spans.js";
import { keysOf, type Stay, type Trial } from "./trial.js";
import { withoutMarks } from "./unmarked.js";

/** What the servers gave a holder. */
export interface Grant {
  /** What it wrote to the lock while acquiring and still had on entering; or, where that was gone, what it had last. */
  marks: Mark[];
  /** When the earliest of them was written. Where that is in doubt, the earliest that it can have been. */
  time: number;
  /** False when no mark was seen, or when they may be those of another call on the same client. */
  certain: boolean;
  /** Its marks were picked from more that its client wrote meanwhile, for this call or another. */
  isGuess?: boolean;
  /** It got nothing of its own, and was let in on this mark of another call on its client. */
  shared?: Mark;
  /** The lab does not know what this grant would look like, so that having no mark means nothing. */
  isHidden?: true;
}

export type Loss = MarkEnd & { mark: Mark };

export const nodesOf = (marks: readonly Mark[]): number[] => [...new Set(marks.map(({ node }) => node))].sort();

export const isRemovedBy = ({ end }: Mark, client: string): boolean =>
  end?.by === "command" && end.command.client === client;

/** Whether the command that ended a mark put another in its place. */
export const isReplaced = ({ end }: Mark): boolean => end?.by === "command" && end.replaced;

const partKey = ({ part }: Mark): string => `${part?.index} ${part?.lock}`;

/** Those that stood in the same part of the same lock when a mark was written. With one permit, it queued behind them. */
export const marksAhead = (mark: Mark, { marks }: Trial): Mark[] =>
  marks.filter(
    (other) =>
      other.node === mark.node &&
      partKey(other) === partKey(mark) &&
      other.origin.time < mark.origin.time &&
      isAliveAt(other, mark.origin.time),
  );

/** Of several marks in one place, one call has only one. The rest are earlier attempts, or other calls'. */
const placeOf = (mark: Mark, { history }: Trial): string =>
  `${mark.node} ${history.learned ? partKey(mark) : mark.key}`;

const oneForEachPlace = (marks: Mark[], trial: Trial): Mark[] =>
  groupsOf(marks, (mark) => placeOf(mark, trial)).map(([first]) => first);

/** Gives each stay's grant. Stays must be asked for in order of entry. */
export function grantFinder(trial: Trial): (stay: Stay) => Grant {
  /** Marks known to be one call's, and so no other's. */
  const settled = new Set<Mark>();

  return (stay) => {
    const { client, call, start } = stay;
    const acquiring = { start: call.began.time, end: start };
    const firstWrite = (mark: Mark): number => mark.writes.find((time) => time >= acquiring.start) ?? Infinity;
    const earliest = (marks: Mark[]): number => Math.min(...marks.map(firstWrite));
    const isGivenBack = (mark: Mark): boolean => !isAliveAt(mark, start) && isRemovedBy(mark, client);
    const had = trial
      .lockMarksOf(client, acquiring)
      .filter(({ part }) => keysOf(call).includes(part?.lock ?? call.key));
    const all = had.filter((mark) => firstWrite(mark) <= start);
    const written = all.filter((mark) => !isGivenBack(mark));
    const hasSiblings = trial.hasSiblings(stay);
    if (written.length === 0) {
      const time = hasSiblings ? acquiring.start : lastCommandTime(trial, client, acquiring);
      if (all.length > 0) return { marks: oneForEachPlace(all.toReversed(), trial), time, certain: false };
      const why = withoutMarks(stay, had, trial);
      return { marks: [], time: why.isHidden ? acquiring.start : time, certain: false, ...why };
    }

    const grantIn = (ofPart: Mark[]): Grant => {
      const unsettled = hasSiblings ? ofPart.filter((mark) => !settled.has(mark)) : ofPart;
      const candidates = unsettled.length > 0 ? unsettled : ofPart;
      const alive = candidates.filter((mark) => isAliveAt(mark, start));
      const oldest = oneForEachPlace(candidates, trial);
      // The servers cannot tell two calls of one client apart. The oldest grant promises least.
      const isCrowded = trial.lock.permits > 1 || oldest.length < candidates.length || alive.length < candidates.length;
      if (hasSiblings && isCrowded) {
        if (trial.lock.permits > 1 || alive.length === candidates.length) for (const mark of oldest) settled.add(mark);
        return { marks: oldest, time: earliest(oldest), certain: false, isGuess: oldest.length < ofPart.length };
      }
      const isWhole = nodesOf(alive).length >= Math.min(majorityOf(trial.lock.nodes), nodesOf(candidates).length);
      const marks = isWhole ? alive : [...new Set([...alive, ...oneForEachPlace(candidates.toReversed(), trial)])];
      for (const mark of marks) settled.add(mark);
      return {
        marks,
        time: earliest(marks),
        certain: true,
        isGuess: nodesOf(candidates).length < nodesOf(ofPart).length,
      };
    };
    const grants = groupsOf(written, partKey).map(grantIn);
    // A client's heartbeat is part of each of its locks, and was there before the call.
    const standing = had.filter((mark) => !all.includes(mark) && trial.partOf(mark)?.release === "none");
    const renewedAt = ({ renewals }: Mark): number => renewals.findLast((time) => time <= start) ?? start;
    const beats = standing.filter((mark) => !written.some((other) => partKey(other) === partKey(mark)));
    return {
      marks: [...grants.flatMap(({ marks }) => marks), ...beats],
      time: Math.min(...grants.map(({ time }) => time), ...beats.map(renewedAt)),
      certain: grants.every(({ certain }) => certain),
      isGuess: grants.some(({ isGuess }) => isGuess),
    };
  };
}

/** With no mark to go by, a lock was granted no sooner than its last word with a server. */
function lastCommandTime(trial: Trial, client: string, acquiring: Span): number {
  const last = trial.lock.nodes === 1 ? trial.commandsOf(client, acquiring).at(-1) : undefined;
  return last?.time ?? acquiring.start;
}

const byTime = (first: Loss, second: Loss): number => first.time - second.time;

/** The end of the mark without which too few servers bore the lock, if that came by `time`. */
export function lossOf({ marks }: Grant, trial: Trial, time: number): Loss | undefined {
  if (marks.every((mark) => isAliveAt(mark, time))) return undefined;
  const lastOf = (some: Mark[]): Loss[] => {
    if (some.some((mark) => isAliveAt(mark, time))) return [];
    const ends = some.map((mark) => ({ mark, ...(mark.end as MarkEnd) })).sort(byTime);
    // One that its client removed may have been another call's, so any other end is the likelier.
    return [ends.findLast(({ mark }) => !isRemovedBy(mark, mark.writer)) ?? ends.at(-1) ?? []].flat();
  };
  const servers = groupsOf(marks, ({ node }) => node);
  const losses = servers.flatMap((onServer) =>
    trial.history.learned?.eachSuffices
      ? lastOf(onServer)
      : groupsOf(onServer, (mark) => placeOf(mark, trial))
          .flatMap(lastOf)
          .sort(byTime)
          .slice(0, 1),
  );
  return losses.sort(byTime)[servers.length - Math.min(majorityOf(trial.lock.nodes), servers.length)];
}
