/** Ms since `origin` on the machine's monotonic clock, which all its processes share and no fault touches. */
export const msSince = (origin: bigint): number => Number(process.hrtime.bigint() - origin) / 1e6;

export const PULSE_MS = 20;
export const STALL_MS = 50;

/** One trial's clock and timers. It notices when the machine did not run the lab. */
export class LabClock {
  /** One timer wakes them all, since a hundred trials may be running. */
  private static readonly running = new Set<LabClock>();
  private static pulse: NodeJS.Timeout | undefined;
  origin = process.hrtime.bigint();
  /** The wall clock at time 0. */
  epochMs = Date.now();
  private readonly timers = new Set<NodeJS.Timeout>();
  private lastRan = 0;
  private started = false;
  private stopped = false;

  constructor(
    private readonly onStall: (time: number, ms: number) => void,
    private readonly onError: (error: unknown) => void,
  ) {}

  start(): void {
    this.started = true;
    this.epochMs = Date.now();
    this.origin = process.hrtime.bigint();
    if (this.stopped) return;
    LabClock.running.add(this);
    LabClock.pulse ??= setInterval(() => {
      for (const clock of LabClock.running) clock.fire(() => {});
    }, PULSE_MS);
  }

  now(): number {
    return msSince(this.origin);
  }

  /** A moment of the machine's monotonic clock, in this trial's time. */
  timeOf(moment: bigint): number {
    return Number(moment - this.origin) / 1e6;
  }

  /** Returns a function that cancels the timer. */
  after(ms: number, run: () => void): () => void {
    if (this.stopped) return () => {};
    const due = this.now() + ms;
    let timer: NodeJS.Timeout;
    const arm = (): void => {
      timer = setTimeout(ring, Math.min(Math.max(0, Math.ceil(due - this.now())), 2 ** 30));
      this.timers.add(timer);
    };
    const ring = (): void => {
      this.timers.delete(timer);
      // Node counts in whole ms, so its timers can be early.
      if (this.now() < due) arm();
      else this.fire(run);
    };
    arm();
    return () => {
      clearTimeout(timer);
      this.timers.delete(timer);
    };
  }

  /** Work that holds up the whole trial is a stall too, if the machine is slow over it. */
  async whileHeldUp(work: () => Promise<void>): Promise<void> {
    const start = this.now();
    await work();
    if (this.now() - start > STALL_MS) this.onStall(start, this.now() - start);
  }

  /** For a stall elsewhere that has just ended. */
  stalledFor(ms: number): void {
    const now = this.now();
    if (this.started && !this.stopped) this.onStall(Math.max(0, now - ms), Math.min(now, ms));
  }

  stop(): void {
    this.stopped = true;
    for (const timer of this.timers) clearTimeout(timer);
    LabClock.running.delete(this);
    if (LabClock.running.size > 0) return;
    clearInterval(LabClock.pulse);
    LabClock.pulse = undefined;
  }

  private fire(run: () => void): void {
    const expected = this.lastRan + PULSE_MS;
    this.lastRan = this.now();
    try {
      if (this.lastRan - expected > STALL_MS) this.onStall(expected, this.lastRan - expected);
      run();
    } catch (error) {
      this.onError(error);
    }
  }
}

/** A timer that is later than this was held up by the machine, or by a pause. */
export const LATE_MS = 10;
