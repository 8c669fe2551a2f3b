import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { Redis } from "ioredis";
import { defineLock } from "locklab";

type Slip =
  | "outlives-failed-unlock"
  | "never-restarts"
  | "stale-watchdog-entry"
  | "resent-acquire"
  | "missed-unlock-message"
  | "no-finally";

const hold = (command: string) => `
if redis.call("EXISTS", KEYS[1]) == 1 and redis.call("HEXISTS", KEYS[1], ARGV[1]) == 0 then return 0 end
redis.call("${command}", KEYS[1], ARGV[1], 1)
return redis.call("PEXPIRE", KEYS[1], ARGV[2])`;
const RENEW = `if redis.call("HEXISTS", KEYS[1], ARGV[1]) == 0 then return 0 end return redis.call("PEXPIRE", KEYS[1], ARGV[2])`;
/** Gives the holds that are left. */
const RELEASE = `
if redis.call("HEXISTS", KEYS[1], ARGV[1]) == 0 then return 0 end
local left = redis.call("HINCRBY", KEYS[1], ARGV[1], -1)
if left == 0 then redis.call("DEL", KEYS[1]) redis.call("PUBLISH", "released", KEYS[1]) end
return left`;

/** `reentrant` as Redisson has it, with a hold count and no sign of loss, and with one slip or none. */
export const countedLock = (slip?: Slip) =>
  defineLock({
    name: slip ?? "counted-base",
    renews: true,
    connect({ servers, ttlMs, waitMs }) {
      const redis = new Redis(servers[0]);
      const subscriber = new Redis(servers[0]);
      const released = new EventEmitter();
      subscriber.on("message", (_channel, key) => released.emit(key));
      subscriber.subscribe("released").catch(() => {});
      /** Keys that the watchdog wrongly believes it is renewing already. */
      const watched = new Set<string>();

      async function acquire(key: string, owner: string): Promise<boolean> {
        const giveUpAt = performance.now() + waitMs;
        while (!(await redis.eval(hold(slip === "resent-acquire" ? "HINCRBY" : "HSET"), 1, key, owner, ttlMs))) {
          if (performance.now() > giveUpAt) return false;
          const options = slip === "missed-unlock-message" ? {} : { signal: AbortSignal.timeout(Math.ceil(ttlMs / 4)) };
          await once(released, key, options).catch(() => {});
        }
        return true;
      }

      function watch(key: string, owner: string): () => void {
        if (watched.has(key)) return () => {};
        const timer = setInterval(() => {
          redis.eval(RENEW, 1, key, owner, ttlMs).catch(() => {
            if (slip !== "never-restarts") return;
            clearInterval(timer);
            watched.add(key);
          });
        }, ttlMs / 3);
        return () => clearInterval(timer);
      }

      async function unlock(key: string, owner: string, stopWatching: () => void): Promise<void> {
        try {
          if ((await redis.eval(RELEASE, 1, key, owner)) === 0) stopWatching();
        } catch (error) {
          if (slip !== "outlives-failed-unlock") stopWatching();
          if (slip === "stale-watchdog-entry") watched.add(key);
          throw error;
        }
      }

      return {
        async withLock(key, work) {
          const owner = randomUUID();
          if (!(await acquire(key, owner))) return;
          const stopWatching = watch(key, owner);
          try {
            await work();
          } catch (error) {
            if (slip !== "no-finally") await unlock(key, owner, stopWatching);
            throw error;
          }
          await unlock(key, owner, stopWatching);
        },
        close() {
          redis.disconnect();
          subscriber.disconnect();
        },
      };
    },
  });
