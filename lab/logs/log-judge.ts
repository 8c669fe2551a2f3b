import { TRUSTED_SHARE } from "../model/marks.js";
import type { LogSummary, Result } from "../model/report.js";
import { count } from "../model/words.js";
import { Attempts } from "./attempts.js";
import { hiddenAtEdge } from "./cut-lines.js";
import type { Events } from "./events.js";
import { explain } from "./explain.js";
import { type Gap, Gaps, gapDoubt } from "./gaps.js";
import { Groups } from "./groups.js";
import { Holds } from "./holds.js";
import type { Rules } from "./options.js";
import { latestTimes, rowsByKey } from "./order.js";
import { forEachOverlap, skewToExplainAll, skewToPart } from "./overlaps.js";
import { Pairing } from "./pairing.js";
import type { Origin } from "./read/clock.js";
import { Remarks } from "./remarks.js";
import { forEachTokenFault } from "./tokens.js";
import type { LogCause } from "./violation.js";
import { nsDuration, skewFlag } from "./words.js";

interface LogJudgement {
  findings: Result["findings"];
  /** Why finding nothing proves nothing. */
  doubt: string | undefined;
  notes: string[];
  summary: LogSummary;
}

export const judgeLog = (
  events: Events,
  rules: Rules,
  remarks: Remarks,
  gaps: readonly Gap[],
  origin: Origin | undefined,
): LogJudgement => new LogJudge(events, rules, remarks, new Gaps(gaps, events)).judge(origin);

class LogJudge {
  private readonly groups = new Groups();
  private readonly pairing: Pairing;
  private readonly latestTime: (row: number) => number;
  private readonly tally = { holds: 0, released: 0, totalTime: 0, longest: 0 };
  private skewForAll = 0;
  private suspicion: string | undefined;
  private attempts: Attempts | undefined;
  /** For trying out another reading of a key's rows. */
  private trialPairing: Pairing | undefined;
  /** Why the way that the log was read may hide an overlap. */
  private misgiving: string | undefined;

  constructor(
    private readonly events: Events,
    private readonly rules: Rules,
    private readonly remarks: Remarks,
    private readonly gaps: Gaps,
  ) {
    this.pairing = new Pairing(events, rules, remarks, gaps);
    this.latestTime = latestTimes(events);
  }

  judge(origin: Origin | undefined): LogJudgement {
    const { events, rules, groups, tally } = this;
    const hasAttempts = Attempts.mayBeIn(events);
    const used = { events: 0, keys: 0, clients: new Set<number>() };
    for (const all of rowsByKey(events)) {
      const rows = hasAttempts ? this.withoutAttempts(all) : all;
      used.events += rows.length;
      if (rows.length > 0) used.keys++;
      if (hasAttempts) for (const row of rows) used.clients.add(events.clientId(row));
      const acquires = this.pairing.pairKey(rows);
      const holds = new Holds(acquires, this.pairing, this.latestTime);
      const unreleased = this.measure(holds);
      this.findOverlaps(holds);
      forEachTokenFault(holds, events, rules, (fault) => groups.add(fault));
      groups.endKey(
        () => events.key(holds.acquire(0)),
        (violation) => explain(violation, { holds, events, rules, origin }),
      );
      if (unreleased > 0) this.suspicion ??= this.entryWithinTtlOfUnreleased(acquires);
      if (this.gaps.edges.length > 0) this.misgiving ??= hiddenAtEdge(this.gaps, rows, holds, events, rules.permits);
    }
    const findings = groups.findings();
    return {
      findings,
      doubt: findings.length > 0 ? undefined : this.doubt(),
      notes: [...groups.untold(), ...this.notes()],
      summary: {
        events: used.events,
        holds: tally.holds,
        clients: hasAttempts ? used.clients.size : events.clients.size,
        keys: used.keys,
        overlaps: groups.totals.overlap,
        tokenFaults: groups.totals["token-order"],
        skipped: this.remarks.skipped,
        damaged: this.gaps.size,
      },
    };
  }

  /** A hold from an attempt to its release is at least as long as the real one. It can clear a lock, but not convict it. */
  private withoutAttempts(all: number[]): number[] {
    const { events, rules } = this;
    this.attempts ??= new Attempts(events, this.remarks);
    const { rows, unconfirmed } = this.attempts.sift(all);
    if (unconfirmed.length === 0) return rows;
    const widest = [...rows, ...unconfirmed].sort((first, second) => first - second);
    this.trialPairing ??= new Pairing(events, rules, new Remarks(), this.gaps);
    const holds = new Holds(this.trialPairing.pairKey(widest), this.trialPairing, this.latestTime);
    const doubtful = new Set(unconfirmed);
    let culprit: number | undefined;
    forEachOverlap(holds, rules.permits, rules.skew, (entrant, others) => {
      culprit = [entrant, ...others].map((hold) => holds.acquire(hold)).find((row) => doubtful.has(row));
      return culprit !== undefined;
    });
    if (culprit === undefined) return widest;
    for (const row of unconfirmed) this.attempts.skip(row);
    this.misgiving ??= `${events.client(culprit)} asked for ${events.key(culprit)} (${events.place(culprit)}) and later released it, with no grant between. If it was inside from that line on, there was an overlap. Log "acquired" after each grant, or name every word that means one with --acquired.`;
    return rows;
  }

  /** Sets the hold times against the TTL, and gives how many holds have no release. */
  private measure(holds: Holds): number {
    const { events, tally } = this;
    const { ttl } = this.rules;
    let released = 0;
    for (let hold = 0; hold < holds.size; hold++) {
      if (holds.release(hold) === undefined) continue;
      const row = holds.acquire(hold);
      const time = holds.end(hold) - events.time(row);
      released++;
      tally.totalTime += time;
      tally.longest = Math.max(tally.longest, time);
      if (ttl !== undefined && time > ttl) this.remarkOnOverdue(row, time, ttl);
    }
    tally.holds += holds.size;
    tally.released += released;
    return holds.size - released;
  }

  private remarkOnOverdue(row: number, time: number, ttl: number): void {
    this.remarks.add(
      "overdue",
      () =>
        `${this.events.describe(row)} and stayed ${nsDuration(time)}, past the TTL of ${nsDuration(ttl)}. Unless the lease was renewed, it had run out.`,
    );
  }

  private findOverlaps(holds: Holds): void {
    const { permits, skew } = this.rules;
    const found = new Set<number>();
    let most = 0;
    forEachOverlap(holds, permits, skew, (entrant, others) => {
      const needed = skewToPart(holds, entrant, others);
      most = Math.max(most, needed);
      if (skew > 0) found.add(entrant);
      this.groups.add({ cause: this.causeOf(holds, entrant, others), entrant, others, skew: needed });
    });
    if (most > 0) this.skewForAll = skewToExplainAll(holds, permits, Math.max(most, this.skewForAll));
    if (skew === 0) return;
    forEachOverlap(holds, permits, 0, (entrant, others) => {
      if (found.has(entrant)) return;
      this.remarks.add("within-skew", () => {
        const by = nsDuration(skewToPart(holds, entrant, others));
        return `${this.events.describe(holds.acquire(entrant))} in what looks like an overlap, but ${by} of skew explains it.`;
      });
    });
  }

  private causeOf(holds: Holds, entrant: number, others: readonly number[]): LogCause {
    const { ttl, skew } = this.rules;
    const clientOf = (hold: number): number => this.events.clientId(holds.acquire(hold));
    const oldest = others[0] ?? entrant;
    const age = holds.start(entrant) - this.events.time(holds.acquire(oldest));
    if (ttl !== undefined && age + skew >= TRUSTED_SHARE * ttl) return "lease-expired";
    if (others.length === 1 && clientOf(oldest) === clientOf(entrant)) return "reentry";
    return ttl === undefined ? "two-holders" : "double-grant";
  }

  /** A holder that died keeps the lock for its TTL. An earlier entry means a lost line or an overlap, and the log does not say which. */
  private entryWithinTtlOfUnreleased(acquires: number[]): string | undefined {
    const { permits, skew, ttl } = this.rules;
    if (ttl === undefined) return undefined;
    const holds = new Holds(acquires, this.pairing, this.latestTime, TRUSTED_SHARE * ttl);
    let suspicion: string | undefined;
    forEachOverlap(holds, permits, skew, (entrant, others) => {
      const silent = others.find((hold) => holds.release(hold) === undefined);
      if (silent === undefined) return false;
      suspicion = `${this.events.describe(holds.acquire(silent))} with no release, and within its TTL ${this.events.describe(holds.acquire(entrant))}. Either a line is missing, or both were inside.`;
      return true;
    });
    return suspicion;
  }

  private doubt(): string | undefined {
    if (this.gaps.inner) return gapDoubt(this.gaps.inner);
    if (this.misgiving) return this.misgiving;
    if (this.tally.holds === 0) return "It shows nobody acquiring a lock.";
    if (this.tally.released === 0)
      return "No acquire has a release, so no overlap could show. See that both lines have the same client, key and trace, and that --released names the word.";
    return this.suspicion;
  }

  private notes(): string[] {
    const { released, totalTime, longest } = this.tally;
    const { ttl } = this.rules;
    const overlaps = this.groups.totals.overlap;
    const share = ttl === undefined ? "" : `, which is ${Math.round((100 * longest) / ttl)}% of the TTL`;
    return [
      ...(released > 0
        ? [`Holds lasted ${nsDuration(totalTime / released)} on average and ${nsDuration(longest)} at most${share}.`]
        : []),
      ...(overlaps > 1
        ? [`It would take ${skewFlag(this.skewForAll)} to explain all ${count(overlaps, "overlap")}.`]
        : []),
    ];
  }
}
