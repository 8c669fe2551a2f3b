import {
  after,
  afterFault,
  at,
  client,
  defineScenario,
  grantedTo,
  limit,
  partition,
  pause,
  restartEmpty,
} from "locklab";

export default defineScenario({
  name: "restart-empty",
  title: "A server restarts with no data",
  order: 180,
  lesson:
    "A holds a bare majority, and one of its servers restarts without its data. That server grants the lock " +
    "again, and makes a second majority. Persist every write, or keep a server that lost its data down until " +
    "every lease that it gave has ended.",
  plan: ({ ttl, lock }) => ({
    clients: [
      client("A", { holdMs: ttl(lock.sessionsEndBy ? 0.05 : 0.7) }),
      client("B", { start: afterFault("restart-empty"), holdMs: ttl(0.05), late: true }),
    ],
    faults: [
      // A reaches only a bare majority of the servers.
      ...(lock.minority.length > 0
        ? [partition({ client: "A", nodes: lock.minority, when: at(0), forMs: ttl(1) })]
        : []),
      // A server with sessions can take seconds to start, and whether A heard of it before B entered would be a race.
      ...(lock.sessionsEndBy ? [pause({ client: "A", when: after("A", "worked"), forMs: ttl(3) })] : []),
      restartEmpty({ nodes: grantedTo("A"), when: after("A", lock.sessionsEndBy ? "worked" : "read") }),
    ],
  }),
  expected: {
    "no-lock": limit("overlap", "lost-update"),
    "setnx-expire": limit("overlap", "lost-update"),
    "naive-del": limit("overlap", "lost-update"),
    "get-del": limit("overlap", "lost-update"),
    "set-nx-lua": limit("overlap", "lost-update"),
    watchdog: limit("overlap"),
    redlock: limit("overlap", "lost-update"),
    "redlock-unchecked": limit("overlap", "lost-update"),
    fenced: limit("overlap", "lost-update", "token-order"),
    "wait-replica": limit("overlap", "lost-update"),
    reentrant: limit("overlap"),
    fair: limit("overlap", "lost-update"),
    multi: limit("overlap", "lost-update"),
  },
});
