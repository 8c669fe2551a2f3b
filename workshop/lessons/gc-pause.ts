import type { Plan } from "../../lab/model/plan.js";
import { after, afterFault, client, pause } from "../../lab/model/verbs.js";
import type { Lesson } from "../protocol.js";
import { HELD, OVERLAP_ONLY, OVERSOLD } from "./claims.js";

const longLease = (pauseMs: number): Plan => ({
  seed: 42,
  ttlMs: 3000,
  waitMs: 9000,
  clients: [client("A", { holdMs: 50 }), client("B", { start: afterFault("pause"), holdMs: 100 })],
  faults: [pause({ client: "A", when: after("A", "worked"), forMs: pauseMs })],
});

export const gcPause: Lesson = {
  id: "gc-pause",
  title: "The watchdog sleeps too",
  setting: `A has a watchdog, and checks its abort signal just before it writes. All is well.

Between that check and the write, A's whole process stops for 2 s: a garbage collection, a swapped-out page, a virtual
machine on the move. The lease lasts 1 s.`,
  runs: [
    {
      id: "paused",
      label: "TTL 1 s, pause 2 s",
      request: { lock: "watchdog", scenario: "gc-pause" },
      claim: { ...OVERSOLD, blame: "limit" },
    },
    {
      id: "longer-lease",
      label: "TTL 3 s, pause 2 s",
      request: { lock: "watchdog", plan: longLease(2000) },
      claim: HELD,
    },
    {
      id: "longer-pause",
      label: "TTL 3 s, pause 4 s",
      request: { lock: "watchdog", plan: longLease(4000) },
      claim: OVERSOLD,
    },
  ],
  predict: {
    question: "Does the watchdog save the sale?",
    run: "paused",
    choices: [
      { text: "Yes: it renews the lease, and B waits", when: HELD },
      { text: "Yes: B gets in, but A is stopped before it writes", when: OVERLAP_ONLY },
      { text: "No: A wakes and writes over B's sale", when: OVERSOLD },
    ],
  },
  explanation: `The watchdog lives in A's process, and froze with it. So did the timer that would have aborted the work.
For A no time has passed: it wakes on the next line, and that line is the write.

Check once more, then? The pause can come after that check too. "Do I hold the lock?" is always answered about the past.`,
  fix: {
    text: `No code in the client cures this. You can buy room: with a 3 s lease the same pause does no harm. But then
[a 4 s pause](longer-pause) does, and nobody can promise you a longest pause.

The real cure is not in the lock, and we will come to it. First, the server has some failures of its own to show.`,
    run: "longer-lease",
  },
};
