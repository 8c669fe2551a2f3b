import { once } from "node:events";
import { Cluster, Redis } from "ioredis";
import { defineLock } from "locklab";

/** No lock: it listens on every replica of a Cluster, publishes once, and throws what they heard. */
export default defineLock({
  name: "replica-listener",
  deployments: ["cluster"],
  async connect({ servers }) {
    const cluster = new Cluster(servers);
    await once(cluster, "ready");
    const replicas = cluster.nodes("slave").map(({ options: { host, port } }) => new Redis({ host, port }));
    return {
      async withLock() {
        await Promise.all(replicas.map((replica) => replica.subscribe("news")));
        const heard = Promise.all(replicas.map((replica) => once(replica, "message")));
        await cluster.publish("news", "hello");
        throw new Error(`${replicas.length} replicas heard ${[...new Set((await heard).map(([, text]) => text))]}`);
      },
      close() {
        for (const client of [cluster, ...replicas]) client.disconnect();
      },
    };
  },
});
