import timers from "node:timers";
import promises from "node:timers/promises";
import { promisify } from "node:util";
import type { Actor } from "../actor.js";
import type { ScheduledTask } from "../scheduler.js";
import { patch } from "./patch.js";

type Callback = (...args: unknown[]) => void;
type Options = { signal?: AbortSignal } | undefined;

/** Above zero, so that a loop of immediates cannot freeze virtual time. */
const IMMEDIATE_MS = 0.01;
const MAX_DELAY_MS = 2 ** 31 - 1;

const timersById = new Map<number, SimTimer>();
let lastTimerId = 0;

/** Node's rule: a delay that makes no sense is 1 ms. */
const delayOf = (ms: unknown): number => (Number(ms) >= 1 && Number(ms) <= MAX_DELAY_MS ? Number(ms) : 1);

class SimTimer {
  private task: ScheduledTask | undefined;
  private referenced = true;
  private cleared = false;

  constructor(
    private readonly actor: Actor,
    private readonly ms: number,
    private readonly repeats: boolean,
    private readonly callback: Callback,
    private readonly args: unknown[],
  ) {
    this.refresh();
  }

  refresh(): this {
    if (this.cleared) return this;
    const task = this.actor.world.scheduler.after(this.ms, this.actor, () => {
      if (this.repeats) this.refresh();
      else this.setTask(undefined);
      this.callback(...this.args);
    });
    // Only a timer that has run out takes the stores of the code that refreshes it.
    if (this.task) task.context = this.task.context;
    this.setTask(task);
    return this;
  }

  close(): this {
    this.cleared = true;
    this.setTask(undefined);
    return this;
  }

  [Symbol.dispose](): void {
    this.close();
  }

  ref(): this {
    return this.setReferenced(true);
  }

  unref(): this {
    return this.setReferenced(false);
  }

  hasRef(): boolean {
    return this.referenced;
  }

  [Symbol.toPrimitive](): number {
    const id = ++lastTimerId;
    timersById.set(id, this);
    this.actor.cleanups.add(() => timersById.delete(id));
    return id;
  }

  private setReferenced(referenced: boolean): this {
    if (this.task) this.actor.liveTimers += Number(referenced) - Number(this.referenced);
    this.referenced = referenced;
    return this;
  }

  private setTask(task: ScheduledTask | undefined): void {
    if (this.referenced) this.actor.liveTimers += Number(task !== undefined) - Number(this.task !== undefined);
    if (this.task) this.task.cancelled = true;
    this.task = task;
  }
}

function sleep(actor: Actor, ms: number, value: unknown, options: Options): Promise<unknown> {
  const signal = options?.signal;
  return new Promise((resolve, reject) => {
    if (!signal) return void actor.world.scheduler.after(ms, actor, () => resolve(value));
    const abort = (): void => {
      task.cancelled = true;
      const error = new Error("The operation was aborted", { cause: signal.reason });
      reject(Object.assign(error, { name: "AbortError", code: "ABORT_ERR" }));
    };
    const task = actor.world.scheduler.after(ms, actor, () => {
      signal.removeEventListener("abort", abort);
      resolve(value);
    });
    if (signal.aborted) abort();
    else signal.addEventListener("abort", abort, { once: true });
  });
}

async function* ticks(actor: Actor, ms: number, value: unknown, options: Options): AsyncGenerator<unknown> {
  const { scheduler } = actor.world;
  for (let due = scheduler.now + ms; ; due = Math.max(due + ms, scheduler.now)) {
    yield await sleep(actor, Math.max(due - scheduler.now, 0), value, options);
  }
}

export function patchTimers(): void {
  const timeout = patch(promises, "setTimeout", (actor, ms: unknown, value: unknown, options: Options) =>
    sleep(actor, delayOf(ms), value, options),
  );
  const immediate = patch(promises, "setImmediate", (actor, value: unknown, options: Options) =>
    sleep(actor, IMMEDIATE_MS, value, options),
  );
  patch(promises, "setInterval", (actor, ms: unknown, value: unknown, options: Options) =>
    ticks(actor, delayOf(ms), value, options),
  );
  patch(promises.scheduler, "wait", (actor, ms: unknown, options: Options) =>
    sleep(actor, delayOf(ms), undefined, options),
  );
  patch(promises.scheduler, "yield", (actor) => sleep(actor, IMMEDIATE_MS, undefined, undefined));

  const timer =
    (repeats: boolean) =>
    (actor: Actor, callback: Callback, ms: unknown, ...args: unknown[]): SimTimer =>
      new SimTimer(actor, delayOf(ms), repeats, callback, args);
  const soon = (actor: Actor, callback: Callback, ...args: unknown[]): SimTimer =>
    new SimTimer(actor, IMMEDIATE_MS, false, callback, args);
  const clear = (_actor: Actor, handle: unknown): void => {
    (handle instanceof SimTimer ? handle : timersById.get(Number(handle)))?.close();
  };
  for (const target of [globalThis, timers]) {
    Object.assign(patch(target, "setTimeout", timer(false)), { [promisify.custom]: timeout });
    patch(target, "setInterval", timer(true));
    Object.assign(patch(target, "setImmediate", soon), { [promisify.custom]: immediate });
    for (const name of ["clearTimeout", "clearInterval", "clearImmediate"]) patch(target, name, clear);
  }

  patch(AbortSignal, "timeout", (actor, ms: number) => {
    const controller = new AbortController();
    actor.world.scheduler.after(delayOf(ms), actor, () =>
      controller.abort(new DOMException("The operation was aborted due to timeout", "TimeoutError")),
    );
    return controller.signal;
  });
}
