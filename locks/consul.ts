import { setTimeout as sleep } from "node:timers/promises";
import Consul from "consul";
import { defineLock, held, limit } from "locklab";

export default defineLock({
  name: "consul",
  title: "A Consul session acquires a key, which a lock-delay holds back if the session is lost",
  order: 220,
  service: "consul",
  renews: true,
  connect({ servers: [server], ttlMs, waitMs }) {
    const options = { ...server, timeout: ttlMs };
    const consul = new Consul(options);
    // Consul promises a session its TTL, and keeps it for twice that. So a dead holder's lasts for ttlMs.
    const promisedMs = ttlMs / 2;
    // The lock-delay keeps a lost session's keys from everyone, so that its holder has time to notice.
    const terms = { ttl: `${promisedMs}ms`, lockdelay: `${ttlMs / 4}ms` };

    /** Each call has its own, since Consul lets a session acquire a key that it holds already. */
    async function openSession() {
      // Counted from the request, since the server's count cannot have begun sooner. The rest allows for drift.
      const trustFromNow = () => performance.now() + 0.9 * promisedMs;
      let trustedUntil = trustFromNow();
      const { ID: id } = await consul.session.create(terms);
      const lost = new AbortController();
      const isTrusted = () => !lost.signal.aborted && performance.now() < trustedUntil;
      // The deadline needs no answer from the server, so it also fires when the server is out of reach.
      const setDeadline = () => setTimeout(() => lost.abort(), Math.max(0, trustedUntil - performance.now()));
      let deadline = setDeadline();
      const renew = async () => {
        const until = trustFromNow();
        await consul.session.renew(id);
        if (!isTrusted()) return;
        trustedUntil = Math.max(trustedUntil, until);
        clearTimeout(deadline);
        deadline = setDeadline();
      };
      const abortIfGone = (error: { statusCode?: number }) => error.statusCode === 404 && lost.abort();
      const renewals = setInterval(() => renew().catch(abortIfGone), promisedMs / 4);
      const close = async () => {
        lost.abort();
        clearInterval(renewals);
        clearTimeout(deadline);
        await consul.session.destroy(id).catch(ignore);
      };
      return { id, signal: lost.signal, isTrusted, close };
    }

    /** A blocking query, which returns when the key has changed since `index`. It gives the key's new index. */
    async function awaitChange(key: string, index: number, forMs: number) {
      const query = { key, index, wait: `${Math.max(1, Math.ceil(forMs))}ms` };
      const entry: { ModifyIndex: number; Session?: string } | null | undefined = await consul.kv
        .get(query)
        .catch(ignore);
      if (entry?.Session) return entry.ModifyIndex;
      // Nothing tells of the end of a lock-delay.
      if (index === 0) await sleep(ttlMs / 20);
      return 0;
    }

    return {
      async withLock(key, work) {
        const giveUpAt = performance.now() + waitMs;
        const leftMs = () => giveUpAt - performance.now();
        while (leftMs() >= 0) {
          const session = await openSession().catch(() => sleep(ttlMs / 20));
          if (!session) continue;
          try {
            for (let index = 0; session.isTrusted() && leftMs() >= 0; ) {
              // If the reply is lost, the next try tells: the session that holds the key acquires it again.
              const isOurs = await consul.kv.set({ key, value: "", acquire: session.id }).catch(ignore);
              if (!isOurs) index = await awaitChange(key, index, Math.min(leftMs(), promisedMs));
              else if (session.isTrusted()) return await work({ signal: session.signal });
            }
          } finally {
            // Released first, since a session that ends with the key in hand starts the lock-delay.
            await consul.kv.set({ key, value: "", release: session.id }).catch(ignore);
            await session.close();
          }
        }
      },
      close: () => consul.destroy(),
    };
  },
  expected: {
    calm: held,
    "slow-work": held,
    "wrong-release": held,
    "release-race": held,
    "crash-on-acquire": { grants: 1 },
    "gc-pause": limit("overlap", "lost-update"),
    "pause-after-check": limit("overlap", "lost-update"),
    "slow-grant": held,
    "holder-cut-off": held,
    "lost-reply": { grants: 2 },
    "late-write": limit("lost-update"),
    "restart-empty": limit("overlap", "lost-update"),
    "restart-delayed": held,
    "minority-down": "not-applicable",
    "force-unlock": limit("overlap", "lost-update"),
    "hung-holder": limit("stuck"),
    "work-throws": { grants: 2 },
    reentry: { grants: 2 },
    starvation: held,
    "opposite-order": { grants: 2 },
    "session-expiry": limit("overlap", "lost-update"),
  },
});

function ignore(): undefined {}
