import type { HistoryEvent } from "./history.js";
import type { Ledger } from "./ledger.js";
import type { Sequencer } from "./lock.js";
import { isAliveAt, type Mark } from "./marks.js";
import { fromBytes } from "./words.js";

/** What is on the servers while a trial runs, as the lab sees it. No client's knowledge is ever ahead of that. */
export class LiveMarks {
  /** Lists bear no marks, and some locks are nothing but a list. */
  hasWrittenList = false;
  private alive: Mark[] = [];
  /** How many marks the ledger had when it was last read. */
  private seen = 0;

  constructor(private readonly ledger: Ledger) {}

  add(event: HistoryEvent): void {
    this.ledger.add(event);
    this.hasWrittenList ||= event.type === "command" && event.changes.some(({ type }) => type === "list");
  }

  at(now: number): Mark[] {
    this.ledger.expire(now);
    const { marks } = this.ledger;
    this.alive = this.alive.concat(marks.slice(this.seen)).filter((mark) => isAliveAt(mark, now));
    this.seen = marks.length;
    return this.alive;
  }

  bearing({ key, value }: Sequencer, now: number): Mark[] {
    return this.at(now).filter(
      (mark) =>
        fromBytes(mark.key) === key &&
        fromBytes(mark.value).split("\0").includes(value) &&
        this.ledger.runsOutAt(mark) > now,
    );
  }
}
