import pTimeout from "p-timeout";
import type { Runner } from "../runner/runner.js";
import type { Budget } from "./budget.js";

type Jobs<Value> = Iterable<() => Promise<Value>>;

/** Real runners let in more trials as they find room, with no trial's end to tell of it. */
const LOOK_FOR_ROOM_MS = 100;

/** Runs several jobs at once. Simulated results come in the order of the jobs, so that nothing depends on the workers. */
export const sideBySide = <Value>(jobs: Jobs<Value>, runners: readonly Runner[]): AsyncGenerator<Value> => {
  const parallelism = (): number => Math.max(1, ...runners.map((runner) => runner.parallelism));
  return runners.every(({ engine }) => engine === "sim") ? inOrder(jobs, parallelism()) : asTheyEnd(jobs, parallelism);
};

async function* inOrder<Value>(jobs: Jobs<Value>, parallelism: number): AsyncGenerator<Value> {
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

/** A job is taken only when there is room for it, so that none is left waiting when the time is up. */
async function* asTheyEnd<Value>(jobs: Jobs<Value>, parallelism: () => number): AsyncGenerator<Value> {
  const ended: Promise<Value>[] = [];
  let running = 0;
  let wake = (): void => {};
  const woken = (): Promise<void> =>
    new Promise((resolve) => {
      wake = resolve;
    });
  async function* until(isTime: () => boolean): AsyncGenerator<Value> {
    while (ended.length > 0 || !isTime()) {
      const result = ended.shift();
      if (result) yield await result;
      else await pTimeout(woken(), { milliseconds: LOOK_FOR_ROOM_MS, message: false });
    }
  }
  for (const job of jobs) {
    const result = job();
    running++;
    const end = (): void => {
      running--;
      ended.push(result);
      wake();
    };
    result.then(end, end);
    yield* until(() => running < parallelism());
  }
  yield* until(() => running === 0);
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
