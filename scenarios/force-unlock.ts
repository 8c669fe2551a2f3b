import { after, afterFault, client, defineScenario, forceUnlock, limit } from "locklab";

export default defineScenario({
  name: "force-unlock",
  title: "An operator deletes the key of a live holder",
  order: 220,
  lesson:
    "A lock looks stuck, so someone deletes it, but its holder was only slow. Nothing tells A, and B walks in. " +
    "With a fencing token the mistake is harmless: the resource refuses A's write.",
  plan: ({ ttl, lock }) =>
    lock.acquireCommands === 0
      ? { notApplicable: "It has no key to delete." }
      : {
          clients: [
            client("A", { holdMs: ttl(0.7) }),
            client("B", { start: afterFault("force-unlock", { plusMs: ttl(0.1) }), holdMs: ttl(0.05) }),
          ],
          faults: [forceUnlock({ client: "A", when: after("A", "read", { plusMs: ttl(0.02) }) })],
        },
  expected: {
    "no-lock": "not-applicable",
    "setnx-expire": limit("overlap", "lost-update"),
    "naive-del": limit("overlap", "lost-update"),
    "get-del": limit("overlap", "lost-update"),
    "set-nx-lua": limit("overlap", "lost-update"),
    watchdog: limit("overlap"),
    redlock: limit("overlap", "lost-update"),
    "redlock-unchecked": limit("overlap", "lost-update"),
    fenced: limit("overlap"),
    "wait-replica": limit("overlap", "lost-update"),
    reentrant: limit("overlap"),
    fair: limit("overlap", "lost-update"),
    multi: limit("overlap", "lost-update"),
  },
});
