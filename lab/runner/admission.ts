import { availableParallelism, totalmem } from "node:os";
import pLimit, { type LimitFunction } from "p-limit";
import type { TrialWatcher } from "../engines/real/clients/trial-client.js";

/** Real trials mostly wait, so any machine runs this many at once. */
export const FEWEST_AT_ONCE = 8;
const MOST_FOR_A_CORE = 64;
const TICK_MS = 250;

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
const CALM: Strain = { stalled: 0.03, busy: 0.55, memoryTaken: 0.35, memoryLeft: 0.15 };
const HARD: Strain = { stalled: 0.1, busy: 0.75, memoryTaken: 0.45, memoryLeft: 0.1 };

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

/** Lets in as many real trials at once as the machine has room for, or a fixed number. */
export class Admission {
  private readonly trials: LimitFunction;
  /** Starting servers and processes is what costs most, and it would stall the trials that are running. */
  private readonly starting: LimitFunction;
  private readonly memoryAtFirst = process.availableMemory();
  private running = 0;
  private stalledMs = 0;
  private stalled = 0;
  private busy = 0;
  private loop = performance.eventLoopUtilization();
  private ticking: NodeJS.Timeout | undefined;

  constructor(private readonly fixed?: number) {
    this.trials = pLimit(fixed ?? FEWEST_AT_ONCE);
    this.starting = pLimit(fixed ?? FEWEST_AT_ONCE);
  }

  get limit(): number {
    return this.trials.concurrency;
  }

  run<Value>(trial: (watcher: TrialWatcher) => Promise<Value>): Promise<Value> {
    if (this.fixed === undefined) this.ticking ??= setInterval(() => this.tick(), TICK_MS).unref();
    return this.trials(async () => {
      const began = await new Promise<() => void>((admitted) => void this.starting(() => new Promise<void>(admitted)));
      this.running++;
      try {
        return await trial({ began, stalled: this.noteStall });
      } finally {
        began();
        this.running--;
      }
    });
  }

  close(): void {
    clearInterval(this.ticking);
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
    this.trials.concurrency = nextLimit(this.limit, this.running, strain, availableParallelism());
    if (process.env.LL_DEBUG)
      console.error(
        `tick ${(performance.now() / 1000).toFixed(1)} limit ${this.limit} running ${this.running} starting ${this.starting.activeCount} stalled ${strain.stalled.toFixed(3)} busy ${strain.busy.toFixed(2)} mem ${strain.memoryTaken.toFixed(2)}`,
      );
  }
}
