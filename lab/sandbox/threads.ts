import module, { syncBuiltinESMExports } from "node:module";
import threads, { type WorkerOptions } from "node:worker_threads";

/** From now on `new Worker` is left to `start`, which may call the real one with options of its own. */
export function interceptThreads(
  start: (real: (options: WorkerOptions) => object, options: WorkerOptions) => object,
): void {
  const { Worker } = threads;
  const intercepted = new Proxy(Worker, {
    construct: (_, [file, options = {}], newTarget) =>
      start((given) => Reflect.construct(Worker, [file, given], newTarget), options),
  });
  Object.assign(threads, { Worker: intercepted });
  // Its hooks would run in a thread with no guard, and a bundle imports nothing through them.
  if (threads.isMainThread) module.register = () => {};
  syncBuiltinESMExports();
}
