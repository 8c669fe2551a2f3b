// What would run beside virtual time.

import { EventEmitter } from "node:events";
import perfHooks from "node:perf_hooks";
import { PassThrough } from "node:stream";
import util from "node:util";
import { guardProcesses } from "../../../sandbox/process-guard.js";
import { interceptThreads } from "../../../sandbox/threads.js";
import { type Actor, running } from "../actor.js";
import { patch } from "./patch.js";

export function giveUp(actor: Actor | undefined, doing: string): void {
  const message = `The lock ${doing}, which has no place in virtual time. Use --engine real.`;
  actor?.world.fail({ kind: "unsupported", message });
}

/** A thread that never runs, so that an import that starts one can finish and say what its lock is. */
function idleThread(): object {
  const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const methods = { postMessage() {}, ref() {}, unref() {}, terminate: async () => 1 };
  return Object.assign(new EventEmitter(), { stdin, stdout, stderr }, methods);
}

export function patchUnsupported(): void {
  guardProcesses({
    refused: (message) => running.actor?.world.fail({ kind: "lock-file", message }),
    mayGoWithout(program) {
      const { actor } = running;
      if (actor) actor.wentWithout ??= program;
      return !actor?.isConnected;
    },
  });
  interceptThreads(() => {
    giveUp(running.actor, "starts a worker thread");
    return idleThread();
  });

  // These read clocks that cannot be replaced.
  const unreachable = [
    [Atomics, "waitAsync", "Atomics"],
    [util, "debounce", "util"],
    [util, "throttle", "util"],
    [performance, "timerify", "performance"],
    [perfHooks, "timerify", "perf_hooks"],
  ] as const;
  for (const [target, name, owner] of unreachable) {
    const real = Reflect.get(target, name);
    if (!real) continue;
    patch(target, name, (actor, ...args: unknown[]) => {
      giveUp(actor, `calls ${owner}.${name}`);
      return Reflect.apply(real, target, args);
    });
  }
}
