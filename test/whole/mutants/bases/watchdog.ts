import { randomUUID } from "node:crypto";
import { Redis } from "ioredis";
import { defineLock, type Work } from "locklab";
import { poll, RELEASE, RENEW } from "./common.js";

type Slip =
  | "unchecked-renew"
  | "deadline-from-reply"
  | "renewal-deadline-from-reply"
  | "no-deadline"
  | "uncaught-renewal"
  | "renewal-result-ignored"
  | "failed-extend-releases"
  | "extend-ignores-duration";

/** `watchdog`, with one slip or none. */
export const watchdogLock = (slip?: Slip) =>
  defineLock({
    name: slip ?? "watchdog-base",
    renews: true,
    connect(context) {
      const { servers, ttlMs } = context;
      const redis = new Redis(servers[0]);
      // What the holder asks each extension for. The server is always given the TTL.
      const extensionMs = slip === "extend-ignores-duration" ? 4 * ttlMs : ttlMs;

      async function extend(key: string, owner: string): Promise<unknown> {
        try {
          return await (slip === "unchecked-renew"
            ? redis.pexpire(key, ttlMs)
            : redis.eval(RENEW, 1, key, owner, ttlMs));
        } catch (error) {
          if (slip === "uncaught-renewal") throw error;
          if (slip === "failed-extend-releases") await redis.eval(RELEASE, 1, key, owner).catch(() => {});
          return "unknown";
        }
      }

      async function workWhileRenewing(key: string, owner: string, askedAt: number, work: Work) {
        const lost = new AbortController();
        let deadline: NodeJS.Timeout | undefined;
        let working = true;
        const trust = (since: number, ms: number) => {
          clearTimeout(deadline);
          if (slip !== "no-deadline") deadline = setTimeout(() => lost.abort(), since + 0.9 * ms - performance.now());
        };
        const renew = async () => {
          renewal = setTimeout(renew, extensionMs / 3);
          const sentAt = performance.now();
          const renewed = await extend(key, owner);
          if (!working) return;
          if (renewed === 1 || slip === "renewal-result-ignored") {
            trust(slip === "renewal-deadline-from-reply" ? performance.now() : sentAt, extensionMs);
          } else if (renewed === 0) lost.abort();
        };
        let renewal = setTimeout(renew, ttlMs / 3);
        trust(askedAt, ttlMs);
        try {
          await work({ signal: lost.signal });
        } finally {
          working = false;
          clearTimeout(renewal);
          clearTimeout(deadline);
        }
      }

      return {
        withLock: (key, work) =>
          poll(context, async () => {
            const owner = randomUUID();
            const sentAt = performance.now();
            if (!(await redis.set(key, owner, "PX", ttlMs, "NX"))) return false;
            const askedAt = slip === "deadline-from-reply" ? performance.now() : sentAt;
            try {
              if (performance.now() - askedAt >= 0.9 * ttlMs) return false;
              await workWhileRenewing(key, owner, askedAt, work);
              return true;
            } finally {
              await redis.eval(RELEASE, 1, key, owner);
            }
          }),
        close: () => redis.disconnect(),
      };
    },
  });
