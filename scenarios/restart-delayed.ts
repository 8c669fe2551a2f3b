import {
  after,
  afterFault,
  at,
  client,
  defineScenario,
  grantedTo,
  held,
  kill,
  limit,
  partition,
  restartEmpty,
} from "locklab";

export default defineScenario({
  name: "restart-delayed",
  title: "A server loses its data, and stays down for a TTL",
  order: 190,
  lesson:
    "The same restart, but the server stays down until every lease that it gave has ended, so it has nothing to " +
    "forget. The price is a TTL without that server. A token counter that lived there is lost all the same.",
  plan: ({ ttl, lock }) => ({
    // A server with sessions can take seconds to start, and B is to outwait that.
    ...(lock.sessionsEndBy && { waitMs: ttl(10) }),
    clients: [
      client("A", { holdMs: ttl(0.6) }),
      client("B", { start: afterFault("restart-empty"), holdMs: ttl(0.05) }),
    ],
    faults: [
      // A reaches only a bare majority of the servers.
      ...(lock.minority.length > 0
        ? [partition({ client: "A", nodes: lock.minority, when: at(0), forMs: ttl(1) })]
        : []),
      restartEmpty({ nodes: grantedTo("A"), when: after("A", "read"), forMs: ttl(1) }),
      // Or its release would wait out the restart and race B's acquire, which is the lesson of release-race.
      kill({ client: "A", when: after("A", "exit") }),
    ],
  }),
  expected: {
    "no-lock": limit("overlap", "lost-update"),
    "setnx-expire": held,
    "naive-del": held,
    "get-del": held,
    "set-nx-lua": held,
    watchdog: held,
    redlock: held,
    "redlock-unchecked": held,
    fenced: limit("token-order"),
    "wait-replica": held,
    reentrant: held,
    fair: held,
    multi: held,
  },
});
