import type { Events } from "./events.js";
import type { Remarks } from "./remarks.js";
import { isTaking, type LogStep, STEP } from "./steps.js";

/** One key's rows, without those that begin or end no hold. */
export interface Sifted {
  rows: number[];
  /** Attempts that a release follows with no grant between. The grant may be missing, or may never have come. */
  unconfirmed: number[];
}

const bitOf = (step: number): number => 1 << step;
const RELEASES = bitOf(STEP.released) | bitOf(STEP.releasing);
const GRANTS = bitOf(STEP.acquired) | bitOf(STEP.granted);

/** Tells attempts from grants, and a release from its second line. That takes the whole log, with its rows arranged. */
export class Attempts {
  private readonly grant: LogStep | undefined;
  /** For each client, a bit for each step that it logs. */
  private readonly stepsOf: Uint16Array;
  private isAcquireAnAttempt = false;

  /** Most logs have one word for each end of a hold, and need none of this. */
  static mayBeIn({ steps }: Events): boolean {
    const takings = [0, bitOf(STEP.acquired), bitOf(STEP.acquire), bitOf(STEP.granted)];
    return (steps & RELEASES) === RELEASES || !takings.includes(steps & ~RELEASES);
  }

  constructor(
    private readonly events: Events,
    private readonly remarks: Remarks,
  ) {
    this.grant = [STEP.acquired, STEP.granted].find((step) => events.steps & bitOf(step));
    this.stepsOf = new Uint16Array(events.clients.size);
    const latestRows = new Int32Array(events.clients.size).fill(-1);
    for (let row = 0; row < events.size; row++) {
      const client = events.clientId(row);
      const steps = (this.stepsOf[client] ?? 0) | bitOf(events.step(row));
      this.stepsOf[client] = steps;
      const hasBoth = (steps & bitOf(STEP.acquire)) > 0 && (steps & GRANTS) > 0;
      this.isAcquireAnAttempt ||= hasBoth || this.isFailureOf(latestRows[client] ?? -1, row);
      latestRows[client] = row;
    }
  }

  /** Takes one key's rows, in order of time. */
  sift(rows: number[]): Sifted {
    const { events } = this;
    const byCaller = new Map<number, number[]>();
    for (const row of rows) {
      const caller = events.trace(row) * events.clients.size + events.clientId(row);
      const own = byCaller.get(caller);
      if (own) own.push(row);
      else byCaller.set(caller, [row]);
    }
    const sifted: Sifted = { rows: [], unconfirmed: [] };
    for (const own of byCaller.values()) this.siftCaller(own, sifted);
    sifted.rows.sort((first, second) => first - second);
    return sifted;
  }

  skip(row: number): void {
    const what = this.events.step(row) === STEP.failed ? "a failed attempt" : "an attempt";
    this.remarks.add("attempt", () => `${this.events.place(row)} was skipped: it is taken for ${what}, not a grant.`);
  }

  private siftCaller(own: number[], { rows, unconfirmed }: Sifted): void {
    const { events } = this;
    let attempt: number | undefined;
    let inside = 0;
    let leaving = 0;
    let hasJustEntered = false;
    for (const [index, row] of own.entries()) {
      const step = events.step(row);
      if (isTaking(step)) {
        const isGrant = this.isGrant(row);
        // With no word for a grant, a `timeout` may be that of the work inside.
        if (step !== STEP.failed || this.grant !== undefined) {
          if (attempt !== undefined) this.skip(attempt);
          attempt = isGrant || step === STEP.failed ? undefined : row;
        }
        if (isGrant) {
          rows.push(row);
          inside++;
          leaving = Math.min(leaving, 1);
          hasJustEntered = true;
        } else if (step === STEP.failed) this.skip(row);
        continue;
      }
      // After a new grant, `released` is about the hold before only if the new one's own release is still to come.
      const next = own[index + 1];
      const isLate = next !== undefined && events.step(next) === STEP.releasing;
      if (step === STEP.released && leaving > 0 && (!hasJustEntered || isLate)) {
        leaving--;
        this.remarks.add("echo", () => `${events.place(row)} was skipped: the hold ended when its release began.`);
        continue;
      }
      if (inside > 0) inside--;
      else if (attempt !== undefined) {
        unconfirmed.push(attempt);
        attempt = undefined;
      }
      rows.push(row);
      leaving = step === STEP.releasing ? leaving + 1 : 0;
      hasJustEntered = false;
    }
    if (attempt !== undefined) this.skip(attempt);
  }

  private isGrant(row: number): boolean {
    const step = this.events.step(row);
    if (step !== STEP.acquire) return step === this.grant;
    // Two services may each have their own word. But one that never releases may never have got in.
    const releases = ((this.stepsOf[this.events.clientId(row)] ?? 0) & RELEASES) > 0;
    return !this.isAcquireAnAttempt && (this.grant === undefined || releases);
  }

  private isFailureOf(earlier: number, row: number): boolean {
    const { events } = this;
    if (earlier < 0 || events.step(row) !== STEP.failed || events.step(earlier) !== STEP.acquire) return false;
    return events.key(earlier) === events.key(row) && events.trace(earlier) === events.trace(row);
  }
}
