import { setTimeout as sleep } from "node:timers/promises";

export const RENEW = `if redis.call("GET", KEYS[1]) == ARGV[1] then return redis.call("PEXPIRE", KEYS[1], ARGV[2]) end return 0`;
export const RELEASE = `if redis.call("GET", KEYS[1]) == ARGV[1] then return redis.call("DEL", KEYS[1]) end return 0`;

/** Tries, with jitter, until an attempt gives something or the wait is over. */
export async function poll<Result>(
  { ttlMs, waitMs }: { ttlMs: number; waitMs: number },
  attempt: () => Promise<Result>,
): Promise<Result | undefined> {
  const giveUpAt = performance.now() + waitMs;
  while (performance.now() <= giveUpAt) {
    const result = await attempt();
    if (result) return result;
    await sleep(ttlMs * (0.05 + Math.random() * 0.05));
  }
  return undefined;
}
