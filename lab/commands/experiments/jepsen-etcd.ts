import { type Random, randomStream } from "../../engines/sim/random.js";
import type { Fault } from "../../model/faults.js";
import type { PublishedExperiment, Variant } from "../../model/measurement.js";
import { clientName, type Plan } from "../../model/plan.js";
import type { Trigger } from "../../model/trigger.js";
import { after, pause, serverStall } from "../../model/verbs.js";
import { packagePath } from "../../system/paths.js";

// From the report, and from the `lock-set` workload and the nemesis of its test.
const TTL_MS = 2000;
const CLIENTS = 5;
const LONGEST_WORK_MS = 2000;
/** Between a pause and its end, and between that and the next pause. */
const INTERVAL_MS = 5000;
/** Jepsen's clients waited 5 s on a cluster that served them through a pause. A lone server does not, so the pause is added. */
const WAIT_MS = 5000 + INTERVAL_MS;

/** `roundMs` is about how long it takes all the clients to make one addition each. */
function variant(name: string, roundMs: number, pauseAt: (when: Trigger, random: Random) => Fault): Variant {
  function plan(seed: number, timeMs: number): Plan {
    const random = randomStream(seed, name);
    const rounds = Math.ceil(timeMs / roundMs);
    const clients = Array.from({ length: CLIENTS }, (_, index) => ({
      name: clientName(index),
      tasks: Array.from({ length: rounds }, (_, round) => ({
        holdMs: Math.floor(random() * LONGEST_WORK_MS),
        ...(round > 0 && { start: after(clientName(index), "return", { round }) }),
      })),
    }));
    // More than the slowest trial needs. Their event never comes, so the trial does not wait for those left over.
    const faults = Array.from({ length: 3 * rounds }, (_, index) =>
      pauseAt(after("A", "call", { round: rounds + 1, orAtMs: (2 * index + 1) * INTERVAL_MS }), random),
    );
    return { seed, ttlMs: TTL_MS, waitMs: WAIT_MS, clients, faults };
  }
  return { name, plan };
}

export const jepsenEtcd: PublishedExperiment = {
  name: "jepsen-etcd",
  title: "Jepsen, etcd 3.4.3 (2020): 2 s leases, 5 clients, work of 0 to 2 s, and pauses of 5 s, 5 s apart",
  service: "etcd",
  published: 0.18,
  caveat:
    "Most of the loss on etcd 3.4 comes from a bug in its Lock service that Jepsen found. 3.5 has the fix, and loses far less.",
  lockFile: packagePath("dist/lab/commands/experiments/jepsen-etcd-lock.js"),
  variants: [
    variant("the server", 10_000, (when) => serverStall({ when, forMs: INTERVAL_MS })),
    variant("a client", 6000, (when, random) =>
      pause({ client: clientName(Math.floor(random() * CLIENTS)), when, forMs: INTERVAL_MS }),
    ),
  ],
};
