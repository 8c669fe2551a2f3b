import type { Result } from "../model/report.js";
import { CAUSES, type LogCause, type Violation } from "./violation.js";

const KEYS_TOLD_OF_A_CAUSE = 3;

type Told = Result["findings"][number];

/** Gathers violations by key and cause. A group is told by its worst case, and only the largest groups are told. */
export class Groups {
  readonly totals = { overlap: 0, "token-order": 0 };
  private readonly ofKey = new Map<LogCause, { worst: Violation; occurrences: number }>();
  private readonly told = new Map<LogCause, (Told & { occurrences: number })[]>();

  add(violation: Violation): void {
    this.totals[CAUSES[violation.cause].check]++;
    const group = this.ofKey.get(violation.cause);
    const isWorst = !group || (violation.skew ?? 0) > (group.worst.skew ?? 0);
    const worst = isWorst ? { ...violation, others: [...violation.others] } : group.worst;
    this.ofKey.set(violation.cause, { worst, occurrences: (group?.occurrences ?? 0) + 1 });
  }

  endKey(explain: (violation: Violation) => Told): void {
    if (this.ofKey.size === 0) return;
    for (const [cause, { worst, occurrences }] of this.ofKey) {
      const rivals = this.told.get(cause) ?? [];
      if (occurrences <= (rivals[KEYS_TOLD_OF_A_CAUSE - 1]?.occurrences ?? 0)) continue;
      const ranked = [...rivals, { ...explain(worst), occurrences }].sort((a, b) => b.occurrences - a.occurrences);
      this.told.set(cause, ranked.slice(0, KEYS_TOLD_OF_A_CAUSE));
    }
    this.ofKey.clear();
  }

  findings(): Told[] {
    return (Object.keys(CAUSES) as LogCause[]).flatMap((cause) => this.told.get(cause) ?? []);
  }
}
