import { randomUUID } from "node:crypto";
import { Redis } from "ioredis";
import { Redis as Redis5 } from "ioredis5";
import { defineLock } from "locklab";
import { createClient } from "redis";
import { createClient as createClient4 } from "redis4";

type Send = (...args: [string, ...string[]]) => Promise<unknown>;

const RELEASE = `if redis.call("GET", KEYS[1]) == ARGV[1] then return redis.call("DEL", KEYS[1]) end return 0`;

/** The client library that CLIENT names, logged in to database DATABASE. */
async function open(): Promise<{ send: Send; close(): unknown }> {
  const { CLIENT, DATABASE = "0", REDIS_HOST, REDIS_PORT } = process.env;
  const url = `redis://someone:secret@${REDIS_HOST}:${REDIS_PORT}/${DATABASE}`;
  if (CLIENT === "redis" || CLIENT === "redis4") {
    const redis = CLIENT === "redis" ? createClient({ url }) : createClient4({ url });
    await redis.connect();
    return { send: (...args) => redis.sendCommand(args), close: () => redis.disconnect() };
  }
  const redis = CLIENT === "ioredis5" ? new Redis5(url) : new Redis(url);
  return { send: (...args) => redis.call(...args), close: () => redis.disconnect() };
}

export default defineLock({
  name: "try-once",
  async connect({ ttlMs }) {
    const { send, close } = await open();
    return {
      async withLock(key, work) {
        const owner = randomUUID();
        if (!(await send("set", key, owner, "PX", String(ttlMs), "NX"))) return;
        await work();
        await send("eval", RELEASE, "1", key, owner);
      },
      close,
    };
  },
});
