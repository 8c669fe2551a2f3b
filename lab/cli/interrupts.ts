import { constants } from "node:os";

/** One Ctrl-C can arrive twice: from the terminal, and passed on by npm or `timeout`. */
const ECHO_MS = 250;

/** A command was stopped that has no report of part of its work. */
export class Interruption extends Error {
  constructor() {
    super("Interrupted, so there is no verdict.");
  }
}

/** The first Ctrl-C or SIGTERM calls `stop`. A later one exits, and each engine's own exit hook ends its processes. */
export function onInterrupt(stop: () => void): void {
  let firstAt: number | undefined;
  for (const signal of ["SIGINT", "SIGTERM"] as const) {
    process.on(signal, () => {
      if (firstAt !== undefined && performance.now() - firstAt > ECHO_MS) process.exit(128 + constants.signals[signal]);
      if (firstAt !== undefined) return;
      stop();
      firstAt = performance.now();
    });
  }
}
