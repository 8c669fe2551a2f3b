import { availableParallelism, totalmem } from "node:os";
import type { TrialWatcher } from "../engines/real/clients/trial-client.js";

/** Real trials mostly wait, so any machine runs this many at once. */
const FEWEST_AT_ONCE = 8;
const MOST_FOR_A_CORE = 64;
const TICK_MS = 250;
const BACK_OFF_EVERY_MS = 5000;
/** What was given up comes back slowly. */
const REGAINED_IN_A_TICK = 0.1;
/** Each core starts one trial in this time at most. */
const START_MS = 140;

/** What the machine and the running trials showed since the last look. */
export interface Strain {
  /** The share of the trials' time that stalls took. */
  stalled: number;
  /** The share of the time in which the lab's own thread was busy. Every command of every trial waits for it. */
  busy: number;
  /** The share of the machine's memory that has gone since the lab began. */
  memoryTaken: number;
  memoryLeft: number;
}

/** A trial is run again when stalls take half of a stretch of it, so both of these are far below that. */
const CALM: Strain = { stalled: 0.03, busy: 0.65, memoryTaken: 0.35, memoryLeft: 0.15 };
const HARD: Strain = { stalled: 0.1, busy: 0.82, memoryTaken: 0.45, memoryLeft: 0.1 };

const exceeds = (strain: Strain, bound: Strain): boolean =>
  strain.stalled > bound.stalled ||
  strain.busy > bound.busy ||
  strain.memoryTaken > bound.memoryTaken ||
  strain.memoryLeft < bound.memoryLeft;

/** How many trials may run from now on. It counts from those that do run, so that unused room does not pile up. */
export function nextLimit(limit: number, running: number, strain: Strain, cores: number): number {
  const wanted = exceeds(strain, HARD)
    ? Math.min(limit, Math.floor(running * 0.9))
    : exceeds(strain, CALM)
      ? limit
      : Math.min(Math.max(limit, running + 2 * cores), running + 4 * cores);
  return Math.max(FEWEST_AT_ONCE, Math.min(wanted, MOST_FOR_A_CORE * cores));
}

/** Lets in a few real trials at once, or a fixed number, or as many as the machine has room for. */
export class Admission {
  limit: number;
  private readonly waiting: (() => void)[] = [];
  private readonly memoryAtFirst = process.availableMemory();
  private running = 0;
  /** Those of them whose servers and processes have yet to start. */
  private starting = 0;
  private admittedAt = 0;
  private ceiling = Infinity;
  private backedOffAt = -Infinity;
  private spacing: NodeJS.Timeout | undefined;
  private stalledMs = 0;
  private stalled = 0;
  private busy = 0;
  private loop = performance.eventLoopUtilization();
  private ticking: NodeJS.Timeout | undefined;

  constructor(private readonly fixed?: number) {
    this.limit = fixed ?? FEWEST_AT_ONCE;
  }

  /** For a search, whose plans have wide margins. A scenario's one trial may turn on a far smaller stall. */
  fillMachine(): void {
    if (this.fixed === undefined) this.ticking ??= setInterval(() => this.tick(), TICK_MS).unref();
  }

  async run<Value>(trial: (watcher: TrialWatcher) => Promise<Value>): Promise<Value> {
    await new Promise<void>((admitted) => {
      this.waiting.push(admitted);
      this.admit();
    });
    let isStarting = true;
    const began = (): void => {
      if (isStarting) this.starting--;
      isStarting = false;
      this.admit();
    };
    try {
      return await trial({ began, stalled: this.noteStall });
    } finally {
      this.running--;
      began();
    }
  }

  /** Stalls have spoilt a trial, so that its next try has a quieter machine. One stall spoils many, and counts once. */
  backOff(): void {
    if (performance.now() < this.backedOffAt + BACK_OFF_EVERY_MS) return;
    this.backedOffAt = performance.now();
    this.ceiling = Math.max(FEWEST_AT_ONCE, 0.8 * Math.min(this.ceiling, this.limit));
  }

  close(): void {
    clearInterval(this.ticking);
  }

  /** Starting and connecting cost most, and a burst of them would stall the trials that are running. */
  private admit(): void {
    while (this.waiting.length > 0 && this.running < this.limit && this.starting < FEWEST_AT_ONCE) {
      const earlyMs = this.admittedAt + START_MS / availableParallelism() - performance.now();
      if (this.running >= FEWEST_AT_ONCE && earlyMs > 0) {
        clearTimeout(this.spacing);
        this.spacing = setTimeout(() => this.admit(), earlyMs);
        return;
      }
      this.running++;
      this.starting++;
      this.admittedAt = performance.now();
      this.waiting.shift()?.();
    }
  }

  private readonly noteStall = (ms: number): void => {
    this.stalledMs += ms;
  };

  private tick(): void {
    const { idle, active, utilization } = performance.eventLoopUtilization(this.loop);
    this.loop = performance.eventLoopUtilization();
    // Averaged over about a second, since one process that starts is no reason to back off.
    this.stalled += (this.stalledMs / (Math.max(1, this.running) * (idle + active)) - this.stalled) / 4;
    this.busy += (utilization - this.busy) / 4;
    this.stalledMs = 0;
    const [memory, available] = [
      Math.min(totalmem(), process.constrainedMemory() || Infinity),
      process.availableMemory(),
    ];
    const strain = {
      stalled: this.stalled,
      busy: this.busy,
      memoryTaken: (this.memoryAtFirst - available) / memory,
      // Elsewhere the figure leaves out the file cache, and is near nothing on an idle machine.
      memoryLeft: process.platform === "linux" ? available / memory : 1,
    };
    this.ceiling += REGAINED_IN_A_TICK;
    this.limit = Math.min(
      Math.floor(this.ceiling),
      nextLimit(this.limit, this.running, strain, availableParallelism()),
    );
    this.admit();
  }
}
