import type { Budget } from "./budget.js";

/** Runs several jobs at once and gives their results in the order of the jobs, so that nothing depends on the workers. */
export async function* inOrder<Value>(
  jobs: Iterable<() => Promise<Value>>,
  parallelism: number,
): AsyncGenerator<Value> {
  const running: Promise<Value>[] = [];
  for (const job of jobs) {
    const result = job();
    // Its rejection is met when its turn comes.
    result.catch(() => {});
    running.push(result);
    // More than can run, so that no worker idles while a slow job holds up the line.
    if (running.length >= 3 * parallelism) yield await (running.shift() as Promise<Value>);
  }
  for (const result of running) yield await result;
}

/** Keeps a long job within its time, and tells how far it has come. */
export class Pace {
  private startedAt = performance.now();
  private done = 0;

  constructor(
    private readonly stage: string,
    private readonly total: number,
    private readonly budget: Budget,
  ) {}

  get hasTime(): boolean {
    return this.shareOfTime < 1;
  }

  advance(amount: number): void {
    this.done += amount;
    this.budget.events?.emit("progress", this.stage, Math.min(1, Math.max(this.done / this.total, this.shareOfTime)));
  }

  /** For work that does not count against the time. */
  async aside(work: Promise<unknown>): Promise<void> {
    const from = performance.now();
    await work;
    this.startedAt += performance.now() - from;
  }

  private get shareOfTime(): number {
    return (performance.now() - this.startedAt) / (this.budget.timeMs ?? Infinity);
  }
}
