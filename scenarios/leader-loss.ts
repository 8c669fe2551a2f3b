import { after, client, defineScenario, leaderLoss } from "locklab";

export default defineScenario({
  name: "leader-loss",
  title: "The leader of three servers is killed while A holds",
  order: 310,
  services: ["etcd", "zookeeper"],
  lesson:
    "The contrast to failover. A was told of its lock only when a majority had it, and any new leader is elected " +
    "by a majority, so it has the lock too. B waits through the election, and enters when A has left.",
  plan: ({ ttl }) => ({
    replicas: true,
    waitMs: ttl(6),
    clients: [client("A", { holdMs: ttl(1.5) }), client("B", { start: after("A", "read"), holdMs: ttl(0.05) })],
    faults: [leaderLoss({ when: after("A", "read") })],
  }),
});
