import { randomUUID } from "node:crypto";
import { Redis } from "ioredis";
import { defineLock } from "locklab";
import { poll } from "./common.js";

type Slip = "resent-after-timeout" | "watchdog-outlives-timeout";

const TIMEOUT_MS = 4000;
const TRIES = 2;

const hold = (command: string) => `
if redis.call("EXISTS", KEYS[1]) == 1 and redis.call("HEXISTS", KEYS[1], ARGV[1]) == 0 then return 0 end
redis.call("${command}", KEYS[1], ARGV[1], 1)
return redis.call("PEXPIRE", KEYS[1], ARGV[2])`;
const RENEW = `if redis.call("HEXISTS", KEYS[1], ARGV[1]) == 1 then redis.call("PEXPIRE", KEYS[1], ARGV[2]) end`;
const RELEASE = `
if redis.call("HEXISTS", KEYS[1], ARGV[1]) == 1 and redis.call("HINCRBY", KEYS[1], ARGV[1], -1) == 0 then redis.call("DEL", KEYS[1]) end`;

/** A lock with a hold count, whose commands time out and are sent once more. It has one slip or none. */
export const timedLock = (slip?: Slip) =>
  defineLock({
    name: slip ?? "timed-base",
    renews: true,
    connect(context) {
      const { servers, ttlMs } = context;
      const redis = new Redis({ ...servers[0], commandTimeout: TIMEOUT_MS, autoResendUnfulfilledCommands: false });
      redis.on("error", () => {});
      const isTimeout = (error: Error): boolean => /timed out/.test(error.message);
      const take = hold(slip === "resent-after-timeout" ? "HINCRBY" : "HSET");

      async function send(command: () => Promise<unknown>): Promise<unknown> {
        for (let tries = 1; ; tries++) {
          try {
            return await command();
          } catch (error) {
            if (tries === TRIES || !isTimeout(error)) throw error;
          }
        }
      }

      return {
        async withLock(key, work) {
          const owner = randomUUID();
          const renew = () => redis.eval(RENEW, 1, key, owner, ttlMs).catch(() => {});
          let watchdog: NodeJS.Timeout;
          try {
            const isTaken = await poll(context, () => {
              clearInterval(watchdog);
              watchdog = setInterval(renew, ttlMs / 3);
              return send(() => redis.eval(take, 1, key, owner, ttlMs));
            });
            if (!isTaken) return clearInterval(watchdog);
          } catch (error) {
            if (slip === "watchdog-outlives-timeout" && isTimeout(error)) throw error;
            clearInterval(watchdog);
            redis.eval(RELEASE, 1, key, owner).catch(() => {});
            throw error;
          }
          try {
            await work();
          } finally {
            clearInterval(watchdog);
            await send(() => redis.eval(RELEASE, 1, key, owner));
          }
        },
        close: () => redis.disconnect(),
      };
    },
  });
