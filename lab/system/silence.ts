import { sum } from "../model/numbers.js";
import { duration } from "../model/words.js";

export interface SilenceLimits {
  /** So much CPU time without a word is a spin. */
  spinMs: number;
  /** Beyond this the lab stops waiting, whatever the cause. */
  giveUpMs: number;
}

export const SILENCE_LIMITS: SilenceLimits = { spinMs: 8000, giveUpMs: 120_000 };

const TICK_MS = 500;
/** A shorter silence is an ordinary gap between heartbeats, and not worth a look. */
const GAP_MS = 1500;

/** A process that runs a user's code. */
interface Watched {
  pid: number | undefined;
  /** The code then runs in its descendants. */
  isShell?: boolean;
  /** Grows for as long as it answers. */
  heartbeats(): number;
  /** Whether it owes no answer now, as when the lab has paused or killed it. */
  isExcused?(): boolean;
  /** The code's fault. */
  onSpin(cpuMs: number): void;
  /** It may be blocked, or starved by the machine. */
  onGiveUp(silentMs: number): void;
}

export async function cpuMsOf(pid: number, isShell = false): Promise<number> {
  const pids = isShell ? await (await import("pidtree")).default(pid, { root: true }) : [pid];
  const { default: pidusage } = await import("pidusage");
  return sum(Object.values(await pidusage(pids)).map(({ ctime }) => ctime));
}

/** Tells once of a process that has gone silent for good. Returns a function that ends the watch. */
export function watchSilence(watched: Watched, { spinMs, giveUpMs }: SilenceLimits): () => void {
  let silence: { heartbeats: number; ms: number; cpuMsAtStart?: number } = { heartbeats: watched.heartbeats(), ms: 0 };
  let isOver = false;
  const isSilent = (): boolean => watched.heartbeats() === silence.heartbeats && !watched.isExcused?.();

  const tick = async (): Promise<void> => {
    // Counted in ticks and not on a clock, so that a stall of the lab is not held against the process.
    silence.ms += TICK_MS;
    if (isSilent() && silence.ms >= GAP_MS && watched.pid !== undefined) {
      // It fails for a process that has just ended, which its owner hears of.
      const cpuMs = await cpuMsOf(watched.pid, watched.isShell).catch(() => undefined);
      if (isOver) return;
      if (cpuMs !== undefined && isSilent()) {
        silence.cpuMsAtStart ??= cpuMs;
        if (cpuMs - silence.cpuMsAtStart >= spinMs) return watched.onSpin(spinMs);
      }
    }
    if (!isSilent()) silence = { heartbeats: watched.heartbeats(), ms: 0 };
    else if (silence.ms >= giveUpMs) return watched.onGiveUp(giveUpMs);
    timer.refresh();
  };
  const timer = setTimeout(tick, TICK_MS);
  return () => {
    isOver = true;
    clearTimeout(timer);
  };
}

export const spinWords = (cpuMs: number): string =>
  `The lock's code kept its process busy for ${duration(cpuMs)} of CPU time without yielding. Look for a loop with no await on a timer or a reply.`;

export const giveUpWords = (who: string, silentMs: number): string =>
  `${who} was silent for ${duration(silentMs)}, and was ended. The lab cannot tell whether the lock blocks it, as Atomics.wait or execSync would, or the machine is too busy to run it.`;
