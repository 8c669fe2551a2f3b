import { Attempts } from "./attempts.js";
import type { Events } from "./events.js";
import type { Gaps } from "./gaps.js";
import type { Rules } from "./options.js";
import { sortBy } from "./order.js";
import type { Remarks } from "./remarks.js";
import { type MatchListener, RowMatcher } from "./row-matcher.js";

const NO_RELEASE = -1;
const DUPLICATE = -2;
const IDLE_MATCHERS = 100;

/** Finds the release of each acquire, and remarks on every row that is left over. */
export class Pairing implements MatchListener {
  private readonly releases: Int32Array;
  private leftOver: number[] = [];

  constructor(
    readonly events: Events,
    readonly rules: Rules,
    private readonly remarks: Remarks,
    private readonly gaps: Gaps,
  ) {
    this.releases = new Int32Array(events.size).fill(NO_RELEASE);
  }

  releaseOf(acquire: number): number | undefined {
    const release = this.releases[acquire] ?? NO_RELEASE;
    return release < 0 ? undefined : release;
  }

  /** Pairs one key's rows, which are in order of time, and gives the acquires that begin a hold. */
  pairKey(rows: number[]): number[] {
    const { events } = this;
    // Where every row has a token, it tells holds apart as a trace does.
    const hasTokens =
      events.withToken === events.size ||
      (Attempts.mayBeIn(events) && rows.every((row) => events.token(row) !== undefined));
    const tagOf = (row: number): number => events.trace(row) || (hasTokens ? Number(events.token(row)) >>> 0 : 0);
    const left = this.pairBy(rows, (row) => tagOf(row) * events.clients.size + events.clientId(row));
    if (left.length > 0) {
      const traced = left.filter((row) => events.trace(row) !== 0);
      // One process may release what another acquired.
      const stillLeft = this.pairBy(traced, (row) => events.trace(row));
      for (const row of [...left.filter((row) => events.trace(row) === 0), ...stillLeft]) this.remarkOn(row);
    }
    return rows.filter((row) => events.isAcquire(row) && this.releases[row] !== DUPLICATE);
  }

  pair(acquire: number, release: number): void {
    if (!this.gaps.mayPart(acquire, release)) this.releases[acquire] = release;
    else
      this.remarks.add(
        "parted",
        () =>
          `${this.events.describe(acquire)}, and damaged lines follow, so the release at ${this.events.place(release)} may be of a later hold.`,
      );
  }

  unpaired(row: number): void {
    this.leftOver.push(row);
  }

  duplicate(row: number): void {
    this.releases[row] = DUPLICATE;
    this.remarks.add("duplicate", () => `${this.events.place(row)} repeats another row, and is counted once.`);
  }

  /** Gives the rows that are left over, in order of time. */
  private pairBy(rows: number[], matcherIdOf: (row: number) => number): number[] {
    const { events } = this;
    let matchers = new Map<number, RowMatcher>();
    let sweepAt = IDLE_MATCHERS;
    const touched: RowMatcher[] = [];
    const endInstant = (): void => {
      for (let matcher = touched.pop(); matcher; matcher = touched.pop()) matcher.endInstant();
      if (matchers.size < sweepAt) return;
      // Deleting matchers one by one leaves V8 a chain of old tables, which doubles the memory in use.
      const busy = new Map<number, RowMatcher>();
      matchers.forEach((matcher, id) => {
        if (!matcher.isIdle) busy.set(id, matcher);
      });
      matchers = busy;
      sweepAt = 2 * busy.size + IDLE_MATCHERS;
    };
    this.leftOver = [];
    let now = Number.NaN;
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index] ?? 0;
      if (events.time(row) !== now) endInstant();
      now = events.time(row);
      const id = matcherIdOf(row);
      let matcher = matchers.get(id);
      if (!matcher && this.isPlainHold(rows, index, matcherIdOf)) {
        this.pair(row, rows[++index] ?? 0);
        continue;
      }
      if (!matcher) {
        matcher = new RowMatcher(this);
        matchers.set(id, matcher);
      }
      if (matcher.add(row)) touched.push(matcher);
    }
    endInstant();
    for (const matcher of matchers.values()) matcher.endLog();
    return sortBy(this.leftOver, (row) => events.time(row));
  }

  /** The usual case, which needs no matcher: an acquire, and next its release in an instant of its own. */
  private isPlainHold(rows: number[], index: number, matcherIdOf: (row: number) => number): boolean {
    const { events } = this;
    const acquire = rows[index] ?? 0;
    const release = rows[index + 1];
    const next = rows[index + 2];
    if (release === undefined || !events.isAcquire(acquire) || events.isAcquire(release)) return false;
    const time = events.time(release);
    const isAlone = events.time(acquire) < time && (next === undefined || time < events.time(next));
    return isAlone && matcherIdOf(acquire) === matcherIdOf(release);
  }

  private remarkOn(row: number): void {
    const { events, remarks } = this;
    if (events.isAcquire(row))
      remarks.add("unreleased", () => `${events.describe(row)} with no release, so how long it stayed is unknown.`);
    else remarks.add("unacquired", () => `${events.describe(row)} with no acquire before it.`);
  }
}
