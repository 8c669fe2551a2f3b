import { after, client, kill, partition, pause, serverClockJump, workThrows } from "../../../lab/model/verbs.js";

/** A works for `hold` TTLs. B, whom the lab copies for each permit, comes `rivalsAt` TTLs after A began, and C later. */
function scenario(name, { hold, rivalsAt, faults = () => [] }) {
  return {
    name,
    title: name,
    lesson: "An addition changes nothing.",
    plan({ ttl, lock }) {
      const at = (ttls) => after("A", "read", { plusMs: ttl(ttls) });
      return {
        clients: [
          client("A", { holdMs: ttl(hold) }),
          client("B", { start: at(rivalsAt), holdMs: ttl(0.8) }),
          client("C", { start: at(rivalsAt + 0.62), holdMs: ttl(0.05) }),
        ],
        faults: faults({ ttl, nodes: [...Array(lock.nodes).keys()], at }),
      };
    },
  };
}

/**
 * Where a lock is compared with and without its addition. A search would not do, since it places faults by counting
 * commands, and so tries other plans. These count none, and keep clients too far apart for a round trip to matter.
 */
export const SCENARIOS = [
  scenario("queue", { hold: 0.55, rivalsAt: 0.1 }),
  scenario("long-work", { hold: 1.55, rivalsAt: 1.07 }),
  scenario("paused", {
    hold: 0.1,
    rivalsAt: 1.17,
    faults: ({ ttl }) => [pause({ client: "A", when: after("A", "worked"), forMs: ttl(1.5) })],
  }),
  scenario("cut-off", {
    hold: 1.6,
    rivalsAt: 1.17,
    faults: ({ ttl, at }) => [partition({ client: "A", when: at(0.07), forMs: ttl(1.35) })],
  }),
  scenario("killed", { hold: 0.5, rivalsAt: 0.1, faults: ({ at }) => [kill({ client: "A", when: at(0.07) })] }),
  scenario("throwing", {
    hold: 0.1,
    rivalsAt: 0.2,
    faults: () => [workThrows({ client: "A", when: after("A", "worked") })],
  }),
  scenario("clocks-jump", {
    hold: 0.6,
    rivalsAt: 0.12,
    faults: ({ ttl, nodes, at }) => [serverClockJump({ nodes, when: at(0.07), byMs: ttl(1.1) })],
  }),
];
