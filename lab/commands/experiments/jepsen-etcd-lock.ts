import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import type { LockDefinition } from "../../model/lock.js";

/** As Jepsen's client does, it asks etcd's own Lock service, believes the answer, and gives its work no sign of loss. */
export default {
  name: "etcd-lock-service",
  service: "etcd",
  renews: true,
  connect({ servers: [server], ttlMs, waitMs }) {
    async function post<Answer>(path: string, body: object): Promise<Answer> {
      const asking = request({ ...server, method: "POST", path: `/v3/${path}`, signal: AbortSignal.timeout(waitMs) });
      const [response] = await once(asking.on("error", () => {}).end(JSON.stringify(body)), "response");
      const answer = await json(response);
      if (response.statusCode !== 200) throw new Error(JSON.stringify(answer));
      return answer as Answer;
    }

    return {
      async withLock(key, work) {
        const { ID } = await post<{ ID: string }>("lease/grant", { TTL: Math.ceil(ttlMs / 1000) });
        const renewals = setInterval(() => post("lease/keepalive", { ID }).catch(() => {}), ttlMs / 3);
        try {
          // Lock adopts this key. Made here, its revision is known without a later read, which would tell of a lost lease.
          const own = btoa(`${key}/${BigInt(ID).toString(16)}`);
          const { header } = await post<{ header: { revision: string } }>("kv/put", { key: own, lease: ID });
          await post("lock/lock", { name: btoa(key), lease: ID });
          await work(process.env.FENCING === "on" ? { token: header.revision } : {});
          await post("lock/unlock", { key: own });
        } finally {
          clearInterval(renewals);
          await post("lease/revoke", { ID }).catch(() => {});
        }
      },
    };
  },
} satisfies LockDefinition;
