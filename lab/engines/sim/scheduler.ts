import { AsyncResource } from "node:async_hooks";

/** Something whose events can be held back or dropped: a client's process, or a server's. */
export class Process {
  paused = false;
  dead = false;
  held: ScheduledTask[] = [];
  /** Its code uses an AsyncLocalStorage. */
  hasStores = false;
}

export class ScheduledTask {
  cancelled = false;
  /** The stores of the code that set it up. */
  context: AsyncResource | undefined;

  constructor(
    public time: number,
    public sequence: number,
    readonly owner: Process | undefined,
    readonly run: () => void,
  ) {}
}

const isBefore = (first: ScheduledTask, second: ScheduledTask): boolean =>
  first.time < second.time || (first.time === second.time && first.sequence < second.sequence);

/** Virtual time: one heap of tasks, ordered by time and then by when they were added. */
export class Scheduler {
  now = 0;
  private sequence = 0;
  private readonly heap: ScheduledTask[] = [];

  after(ms: number, owner: Process | undefined, run: () => void): ScheduledTask {
    return this.at(this.now + ms, owner, run);
  }

  at(time: number, owner: Process | undefined, run: () => void): ScheduledTask {
    // Whole microseconds keep histories short and readable.
    const task = new ScheduledTask(Math.round(time * 1000) / 1000, this.sequence++, owner, run);
    if (owner?.hasStores) task.context = new AsyncResource("locklab");
    this.push(task);
    return task;
  }

  /** What the pause held back comes next, in order. */
  resume(process: Process): void {
    process.paused = false;
    const { held } = process;
    process.held = [];
    for (const [index, task] of held.entries()) {
      task.time = this.now;
      task.sequence = index - held.length;
      this.push(task);
    }
  }

  /** Moves the clock to the next task that can run, and gives it. */
  next(): ScheduledTask | undefined {
    for (let task = this.pop(); task; task = this.pop()) {
      if (task.cancelled || task.owner?.dead) continue;
      if (task.owner?.paused) {
        task.owner.held.push(task);
        continue;
      }
      this.now = task.time;
      return task;
    }
    return undefined;
  }

  private push(task: ScheduledTask): void {
    const { heap } = this;
    let index = heap.length;
    while (index > 0) {
      const parent = heap[(index - 1) >> 1] as ScheduledTask;
      if (!isBefore(task, parent)) break;
      heap[index] = parent;
      index = (index - 1) >> 1;
    }
    heap[index] = task;
  }

  private pop(): ScheduledTask | undefined {
    const { heap } = this;
    const first = heap[0];
    const last = heap.pop();
    if (last === first || !last) return first;
    let index = 0;
    for (let child = 1; child < heap.length; child = 2 * index + 1) {
      if (child + 1 < heap.length && isBefore(heap[child + 1] as ScheduledTask, heap[child] as ScheduledTask)) child++;
      if (!isBefore(heap[child] as ScheduledTask, last)) break;
      heap[index] = heap[child] as ScheduledTask;
      index = child;
    }
    heap[index] = last;
    return first;
  }
}
