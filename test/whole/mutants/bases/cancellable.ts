import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { defineLock, type Work } from "locklab";
import { RELEASE, RENEW } from "./common.js";

type Slip =
  | "outlives-cancelled-acquire"
  | "outlives-cancelled-release"
  | "forgets-owner-on-cancel"
  | "busy-after-cancel"
  | "cancelled-waiter-polls-on"
  | "cancel-taken-for-grant"
  /** No slip: it sends nothing more once it is cancelled, and says so. */
  | "obeys-cancel";

/** Rejects as soon as the signal is aborted. The command goes on. */
function unlessAborted<Value>(signal: AbortSignal, send: () => Promise<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = () => reject(signal.reason);
    signal.addEventListener("abort", abort);
    send()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", abort));
  });
}

/** A lock with a watchdog whose calls can be cancelled, with one slip or none. */
export const cancellableLock = (slip?: Slip) =>
  defineLock({
    name: slip ?? "cancellable-base",
    renews: true,
    cancels: true,
    connect({ servers, ttlMs, waitMs }) {
      const redis = new Redis(servers[0]);
      const cancelledKeys = new Set<string>();

      function watchdog(key: string, owner: string, askedAt: number) {
        const lost = new AbortController();
        const trust = (since: number) => setTimeout(() => lost.abort(), since + 0.9 * ttlMs - performance.now());
        let deadline = trust(askedAt);
        let running = true;
        const renewals = setInterval(async () => {
          const sentAt = performance.now();
          const renewed = await redis.eval(RENEW, 1, key, owner, ttlMs).catch(() => "unknown");
          if (!running || renewed === "unknown") return;
          clearTimeout(deadline);
          if (renewed === 1) deadline = trust(sentAt);
          else lost.abort();
        }, ttlMs / 3);
        const stop = () => {
          running = false;
          clearInterval(renewals);
          clearTimeout(deadline);
        };
        return { signal: lost.signal, stop };
      }

      async function release(key: string, owner: string, signal: AbortSignal, stop: () => void) {
        const send = () => redis.eval(RELEASE, 1, key, owner);
        if (slip === "outlives-cancelled-release") signal.throwIfAborted();
        stop();
        if (slip === "forgets-owner-on-cancel" && signal.aborted) throw new Error("this lock has no owner");
        await (slip === "obeys-cancel" ? unlessAborted(signal, send) : send());
      }

      /** Whether the work ran. */
      async function attempt(key: string, work: Work, signal: AbortSignal): Promise<boolean> {
        const [owner, askedAt] = [randomUUID(), performance.now()];
        const ask = async () => {
          const granted = await redis.set(key, owner, "PX", ttlMs, "NX");
          if (granted && signal.aborted && slip === "outlives-cancelled-acquire") watchdog(key, owner, askedAt);
          return granted;
        };
        try {
          if (!(await unlessAborted(signal, ask))) return false;
        } catch (error) {
          if (signal.aborted && slip === "cancel-taken-for-grant") return work().then(() => true);
          // On the same connection, so it runs after the command that it undoes.
          if (slip !== "obeys-cancel" && slip !== "outlives-cancelled-acquire")
            await redis.eval(RELEASE, 1, key, owner);
          throw error;
        }
        const renewing = watchdog(key, owner, askedAt);
        try {
          if (performance.now() - askedAt >= 0.9 * ttlMs) return false;
          await work({ signal: renewing.signal });
          return true;
        } finally {
          await release(key, owner, signal, renewing.stop);
        }
      }

      async function poll(key: string, work: Work, signal: AbortSignal) {
        const giveUpAt = performance.now() + waitMs;
        while (performance.now() <= giveUpAt && !(await attempt(key, work, signal))) {
          await sleep(ttlMs * (0.05 + Math.random() * 0.05), undefined, { signal }).catch((error) => {
            if (slip === "cancelled-waiter-polls-on") poll(key, work, new AbortController().signal).catch(() => {});
            throw error;
          });
        }
      }

      return {
        async withLock(key, work, { signal }) {
          if (cancelledKeys.has(key)) throw new Error("this lock is being acquired already");
          if (slip === "busy-after-cancel") signal.addEventListener("abort", () => cancelledKeys.add(key));
          await poll(key, work, signal);
        },
        close: () => redis.disconnect(),
      };
    },
  });
