import { setTimeout as sleep } from "node:timers/promises";
import { PULSE_MS, STALL_MS } from "../../../system/lab-clock.js";
import type { Site } from "../site/site.js";

/** The lab's own pulse misses a container that is not being run, so it is asked until `ping` rejects. */
export function watchForStalls(ping: () => Promise<unknown>): Site["onStall"] {
  const listeners = new Set<(ms: number) => void>();
  const watch = async (): Promise<never> => {
    for (;;) {
      await sleep(PULSE_MS);
      const askedAt = performance.now();
      await ping();
      const ms = performance.now() - askedAt;
      if (ms > STALL_MS) for (const listener of listeners) listener(ms);
    }
  };
  watch().catch(() => {});
  return (listener) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };
}
