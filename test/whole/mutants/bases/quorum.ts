import { randomUUID } from "node:crypto";
import { Redis } from "ioredis";
import { defineLock } from "locklab";
import { poll, RELEASE } from "./common.js";

type Slip = "half-quorum" | "error-counted-as-yes" | "validity-from-replies" | "needs-every-node" | "tied-vote";

/** `redlock`, with one slip or none. */
export const quorumLock = (count: number, slip?: Slip) =>
  defineLock({
    name: slip ?? "quorum-base",
    nodes: count,
    connect(context) {
      const { servers, ttlMs } = context;
      const nodes = servers.map((server) => new Redis(server));
      const majority = slip === "half-quorum" ? Math.ceil(count / 2) : Math.floor(count / 2) + 1;
      const quorum = slip === "needs-every-node" ? count : majority;
      const veto = slip === "tied-vote" ? quorum : count - quorum + 1;

      function vote(ask: (node: Redis) => Promise<unknown>): Promise<boolean> {
        return new Promise((resolve) => {
          let yes = 0;
          let no = 0;
          for (const node of nodes) {
            let timeout: NodeJS.Timeout | undefined;
            const late = new Promise((giveUp) => {
              timeout = setTimeout(giveUp, 2 * ttlMs);
            });
            Promise.race([ask(node).catch(() => slip === "error-counted-as-yes"), late]).then((answer) => {
              clearTimeout(timeout);
              if (answer ? ++yes >= quorum : ++no >= veto) resolve(yes >= quorum);
            });
          }
        });
      }

      return {
        withLock: (key, work) =>
          poll(context, async () => {
            const owner = randomUUID();
            const askedAt = performance.now();
            try {
              const granted = await vote((node) => node.set(key, owner, "PX", ttlMs, "NX"));
              const validUntil = (slip === "validity-from-replies" ? performance.now() : askedAt) + 0.98 * ttlMs;
              const isValid = () => performance.now() < validUntil;
              if (!granted || !isValid()) return false;
              await work({ isValid });
              return true;
            } finally {
              await vote((node) => node.eval(RELEASE, 1, key, owner));
            }
          }),
        close() {
          for (const node of nodes) node.disconnect();
        },
      };
    },
  });
