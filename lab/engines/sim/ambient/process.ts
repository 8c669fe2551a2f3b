import { AsyncLocalStorage } from "node:async_hooks";
import fs from "node:fs";
import tty from "node:tty";
import { format } from "node:util";
import { running } from "../actor.js";
import { patch } from "./patch.js";

type Listener = (...args: unknown[]) => void;

/** Gives each actor what a process has to itself. */
export function patchProcess(): void {
  // Locks name their owner by it.
  const { pid } = process;
  Object.defineProperty(process, "pid", { get: () => running.actor?.pid ?? pid });

  for (const name of ["on", "once", "addListener", "prependListener", "off", "removeListener"] as const) {
    patch(process, name, (actor, event: string, listener: Listener) => {
      actor.events[name](event, listener);
      return process;
    });
  }

  // The channel is the lab's, and code that finds one takes it for its process manager's.
  const { send } = process;
  Object.defineProperty(process, "send", { get: () => (running.actor ? undefined : send) });

  for (const name of ["exit", "abort"]) {
    patch(process, name, (actor, code: unknown) => {
      actor.world.crashed(actor, "process-exit", `process.${name}(${code ?? ""})`);
      // Nothing after the call may run.
      throw new Error(`process.${name}() was called`);
    });
  }

  // An actor's pid is made up, so no signal may reach a real process.
  patch(process, "kill", (actor, target: number, signal: string | number = "SIGTERM") => {
    if (target !== actor.pid) throw Object.assign(new Error("kill ESRCH"), { code: "ESRCH" });
    if (signal !== 0 && !actor.events.emit(String(signal)))
      actor.world.crashed(actor, "process-exit", `process.kill(process.pid, "${signal}")`);
    return true;
  });

  for (const name of ["log", "info", "warn", "error", "debug", "trace"]) {
    patch(console, name, (actor, ...args: unknown[]) => actor.world.printed(() => format(...args)));
  }
  for (const stream of [process.stdout, process.stderr]) {
    patch(stream, "write", (actor, text: unknown) => {
      actor.world.printed(() => String(text));
      return true;
    });
  }
  patch(tty, "isatty", () => false);

  patchFileReads();
  forgetAsyncStores();
  for (const origin of ["uncaughtException", "unhandledRejection"] as const) {
    process.on(origin, (error: unknown) => {
      if (running.actor) return running.actor.threw(error, origin);
      console.error(error);
      process.exit(70);
    });
  }
}

/** Real I/O would finish at no fixed point of virtual time. Libraries read their scripts and manifests. */
function patchFileReads(): void {
  for (const name of ["readFile", "readdir", "stat", "lstat", "access", "realpath"] as const) {
    const read = async (args: unknown[]): Promise<unknown> => Reflect.apply(fs[`${name}Sync`], fs, args);
    patch(fs.promises, name, (_actor, ...args: unknown[]) => read(args));
    patch(fs, name, (_actor, ...args: unknown[]) => {
      const callback = args.pop() as Listener;
      read(args).then((result) => callback(null, result), callback);
    });
  }
}

/** Node visits every store that was ever used on each new promise, until it is disabled. */
function forgetAsyncStores(): void {
  const known = new WeakSet<object>();
  for (const name of ["run", "enterWith"] as const) {
    const real = AsyncLocalStorage.prototype[name];
    AsyncLocalStorage.prototype[name] = function (this: AsyncLocalStorage<unknown>, ...args: unknown[]) {
      if (running.actor && !known.has(this)) {
        known.add(this);
        running.actor.cleanups.add(() => {
          known.delete(this);
          this.disable();
        });
      }
      return Reflect.apply(real, this, args);
    };
  }
}
