import { randomUUID } from "node:crypto";
import { Redis } from "ioredis";
import { defineLock, type Lease, type LockDefinition, type Work } from "locklab";
import { poll, RELEASE } from "./common.js";

interface Call {
  redis: Redis;
  key: string;
  owner: string;
  ttlMs: number;
}

interface Steps {
  owner(): string;
  /** Falsy when refused. An object is the lease. */
  acquire(call: Call): Promise<unknown>;
  run(work: () => ReturnType<Work>): unknown;
  release(call: Call): Promise<unknown>;
}

export const careful: Steps = {
  owner: randomUUID,
  acquire: ({ redis, key, owner, ttlMs }) => redis.set(key, owner, "PX", ttlMs, "NX"),
  run: (work) => work(),
  release: ({ redis, key, owner }) => redis.eval(RELEASE, 1, key, owner),
};

/** `set-nx-lua`, with some of its steps replaced. */
export function plainLock(declared: Omit<LockDefinition, "connect">, slip: Partial<Steps> = {}): LockDefinition {
  const steps = { ...careful, ...slip };
  return defineLock({
    ...declared,
    connect(context) {
      const redis = new Redis(context.servers[0]);
      return {
        async withLock(key, work) {
          const call = { redis, key, owner: steps.owner(), ttlMs: context.ttlMs };
          const granted = await poll(context, () => steps.acquire(call));
          if (!granted) return;
          try {
            await steps.run(() => work(typeof granted === "object" ? (granted as Lease) : {}));
          } finally {
            await steps.release(call);
          }
        },
        close: () => redis.disconnect(),
      };
    },
  });
}
