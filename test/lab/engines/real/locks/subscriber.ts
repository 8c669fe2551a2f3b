import { Redis } from "ioredis";
import { Redis as Redis5 } from "ioredis5";
import { defineLock } from "locklab";

/** Waits for a message, and never polls. ioredis 6 speaks RESP3, and ioredis 5 RESP2. */
export default defineLock({
  name: "subscriber",
  connect({ servers, ttlMs }) {
    const Client = (process.env.CLIENT === "ioredis5" ? Redis5 : Redis) as typeof Redis;
    const [redis, listener] = [new Client(servers[0]), new Client(servers[0])];
    return {
      async withLock(key, work) {
        await listener.subscribe("released", "unused");
        for (;;) {
          const released = new Promise((resolve) => listener.once("message", resolve));
          if (await redis.set(key, String(process.pid), "PX", ttlMs, "NX")) break;
          await released;
        }
        await listener.ping();
        await listener.unsubscribe();
        await work();
        await redis.multi().del(key).publish("released", key).exec();
      },
      close() {
        redis.disconnect();
        listener.disconnect();
      },
    };
  },
});
