import { after, afterFault, client, defineScenario, pause, sessionLoss } from "locklab";

export default defineScenario({
  name: "session-expiry",
  title: "The holder's session ends while it is still at work",
  order: 300,
  services: ["etcd", "zookeeper", "consul", "postgres"],
  lesson:
    "A session is a lease by another name. A is paused past its own, or loses the connection that it goes with, " +
    "and the service rightly gives the lock to B. Consensus keeps the servers agreed, and tells a frozen A nothing. " +
    "Only the resource can refuse A's write, by its token or its sequencer.",
  plan: ({ ttl, lock }) => ({
    // A service may keep a session for twice its TTL, and then hold the lock back for a while.
    waitMs: ttl(5),
    clients: [client("A", { holdMs: ttl(0.05) }), client("B", { start: afterFault("pause"), holdMs: ttl(0.1) })],
    faults: [
      pause({ client: "A", when: after("A", "worked"), forMs: ttl(4) }),
      ...(lock.sessionsEndBy === "disconnection" ? [sessionLoss({ client: "A", when: afterFault("pause") })] : []),
    ],
  }),
});
