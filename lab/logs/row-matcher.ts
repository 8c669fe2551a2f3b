import type { Events } from "./events.js";
import type { Rules } from "./options.js";

/** Whom a matcher tells what became of each row. */
export interface MatchListener {
  readonly events: Events;
  readonly rules: Rules;
  pair(acquire: number, release: number): void;
  unpaired(row: number): void;
  duplicate(row: number): void;
}

interface OpenHold {
  acquire: number;
  /** Releases that share their instant with an acquire. Either this hold ended and a new one began, or one of no length came and went. */
  handovers?: [release: number, acquire: number][];
}

/**
 * Pairs the rows that may belong together, such as those of one client on one key. The order of rows within
 * an instant is never trusted. Where they can be read two ways, it takes the way with the shorter holds.
 */
export class RowMatcher {
  private acquires: number[] = [];
  private releases: number[] = [];
  private readonly open: OpenHold[] = [];
  /** Acquires that look just like an open one. They are duplicates unless a release is left over for them. */
  private lookalikes: number[] = [];
  private hasJustReleased = false;

  constructor(private readonly listener: MatchListener) {}

  get isIdle(): boolean {
    return this.open.length === 0 && this.lookalikes.length === 0;
  }

  /** Adds a row of the present instant, and says whether it is the first. */
  add(row: number): boolean {
    (this.listener.events.isAcquire(row) ? this.acquires : this.releases).push(row);
    return this.acquires.length + this.releases.length === 1;
  }

  endInstant(): void {
    const { acquires, releases } = this;
    const ties = Math.min(acquires.length, releases.length);
    for (let tie = 0; tie < ties; tie++) this.tie(acquires[tie] ?? 0, releases[tie] ?? 0);
    if (acquires.length > ties) this.acquire(ties > 0 ? acquires.slice(ties) : acquires);
    for (let index = ties; index < releases.length; index++) this.release(releases[index] ?? 0, index > ties);
    if (acquires.length > 0) this.acquires = [];
    if (releases.length > 0) this.releases = [];
  }

  endLog(): void {
    this.dropLookalikes();
    this.giveUpAllBut(0);
  }

  private tie(acquire: number, release: number): void {
    this.listener.pair(acquire, release);
    const latest = this.open.at(-1);
    if (!latest) return;
    latest.handovers ??= [];
    latest.handovers.push([release, acquire]);
  }

  private acquire(rows: number[]): void {
    const { events, rules } = this.listener;
    this.dropLookalikes();
    // Whole holds come and go past an open one: its release was lost, and a stray one must not be taken for it.
    if (this.hasJustReleased && !rules.reentrant) this.giveUpAllBut(rules.permits - 1);
    this.hasJustReleased = false;
    const tokens = rows.length > 1 ? new Set() : undefined;
    for (const acquire of rows) {
      if (tokens?.has(events.token(acquire))) this.lookalikes.push(acquire);
      else this.open.push({ acquire });
      tokens?.add(events.token(acquire));
    }
  }

  private release(release: number, isRepeat: boolean): void {
    this.hasJustReleased = true;
    const lookalike = isRepeat || this.open.length === 0 ? this.lookalikes.pop() : undefined;
    const hold = lookalike === undefined ? this.open.pop() : undefined;
    if (hold) this.close(hold, release);
    else if (isRepeat) {
      if (lookalike !== undefined) this.listener.duplicate(lookalike);
      this.listener.duplicate(release);
    } else if (lookalike === undefined) this.listener.unpaired(release);
    else this.listener.pair(lookalike, release);
  }

  private close({ acquire, handovers }: OpenHold, release: number): void {
    let current = acquire;
    for (const [ending, next] of handovers ?? []) {
      this.listener.pair(current, ending);
      current = next;
    }
    this.listener.pair(current, release);
  }

  private giveUpAllBut(kept: number): void {
    if (this.open.length <= kept) return;
    for (const { acquire } of this.open.splice(0, this.open.length - kept)) this.listener.unpaired(acquire);
  }

  private dropLookalikes(): void {
    if (this.lookalikes.length === 0) return;
    for (const row of this.lookalikes) this.listener.duplicate(row);
    this.lookalikes = [];
  }
}
