import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { defineLock } from "locklab";

/** No lock: it sends the commands that BEFORE and AFTER list around the work, each in a packet of its own. */
export default defineLock({
  name: "scripted",
  connect({ servers }) {
    const redis = new Redis({
      ...servers[0],
      autoResendUnfulfilledCommands: false,
      enableReadyCheck: !process.env.IS_EAGER,
    });
    async function send(list = "[]"): Promise<void> {
      const replies: Promise<unknown>[] = [];
      for (const [name, ...args] of JSON.parse(list) as [string, ...string[]][]) {
        replies.push(redis.call(name, ...args).catch(() => {}));
        await sleep(2);
      }
      await Promise.race([Promise.all(replies), new Promise((resolve) => redis.once("close", resolve))]);
    }
    return {
      async withLock(_key, work) {
        await send(process.env.BEFORE);
        await work();
        await send(process.env.AFTER);
      },
      close: () => redis.disconnect(),
    };
  },
});
