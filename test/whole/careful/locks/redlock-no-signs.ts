import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { defineLock } from "locklab";
import { poll, RELEASE } from "../../mutants/bases/common.js";

export default defineLock({
  name: "redlock-no-signs",
  nodes: 3,
  connect(context) {
    const nodes = context.servers.map((server) => new Redis(server));
    const askAll = (ask: (node: Redis) => Promise<unknown>) =>
      Promise.all(nodes.map((node) => Promise.race([ask(node).catch(() => null), sleep(50, null)])));
    return {
      withLock: (key, work) =>
        poll(context, async () => {
          const owner = randomUUID();
          const askedAt = performance.now();
          try {
            const answers = await askAll((node) => node.set(key, owner, "PX", context.ttlMs, "NX"));
            if (answers.filter(Boolean).length < 2 || performance.now() - askedAt > 0.9 * context.ttlMs) return false;
            await work();
            return true;
          } finally {
            await askAll((node) => node.eval(RELEASE, 1, key, owner));
          }
        }),
      close() {
        for (const node of nodes) node.disconnect();
      },
    };
  },
});
