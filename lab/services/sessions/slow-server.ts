import { type LabClock, STALL_MS } from "../../system/lab-clock.js";

/** A server that the machine runs answers sooner, and a command that waits for another has left its turn by then. */
export const SLOW_MS = 150;

/** All clients wait for a server's turn, so a slow one is a stall. It is noted as it goes, since the trial may end first. */
export async function stallingIfSlow<Value>(clock: LabClock, turn: () => Value | Promise<Value>): Promise<Value> {
  // Not on the trial's clock, which may start meanwhile.
  const start = performance.now();
  let notedUntil = start;
  const note = (): void => {
    const now = performance.now();
    if (now - start < SLOW_MS) return;
    clock.stalledFor(now - notedUntil);
    notedUntil = now;
  };
  const noting = setInterval(note, STALL_MS).unref();
  try {
    return await turn();
  } finally {
    clearInterval(noting);
    note();
  }
}
