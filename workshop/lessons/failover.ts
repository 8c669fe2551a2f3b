import type { Lesson } from "../protocol.js";
import { HELD, OVERSOLD } from "./claims.js";

const scenario = "failover";

export const failover: Lesson = {
  id: "failover",
  title: "The replica never heard",
  setting: `One Redis is one point of failure, so you add a replica. Today it runs a second behind.

A takes the lock and starts work, well within its lease. The master dies, and the replica takes over. B asks it for the
lock.`,
  runs: [
    { id: "replica", label: "One master", request: { lock: "set-nx-lua", scenario }, claim: OVERSOLD },
    { id: "watchdog", label: "Watchdog", request: { lock: "watchdog", scenario }, claim: { shows: ["overlap"] } },
    { id: "wait", label: "WAIT", request: { lock: "wait-replica", scenario }, claim: HELD },
    { id: "redlock", label: "Redlock", request: { lock: "redlock", scenario }, claim: HELD },
  ],
  predict: {
    question: "What does the new master tell B?",
    run: "replica",
    choices: [
      { text: "“It's yours”: now there are two holders", when: { shows: ["overlap"] } },
      { text: "“Taken”: B waits for A to finish", when: HELD },
      { text: "“Taken”, for ever: A's release went to the dead master", when: { shows: ["stuck"] } },
    ],
  },
  explanation: `Redis answers first and replicates afterwards. A's key died with the master, and the replica granted a lock
that it honestly took to be free. No client was slow, and no lease ran out.

[A watchdog](watchdog) finds out at its next renewal, but by then B has been inside.`,
  fix: {
    text: `Do not enter on one machine's word. You can [WAIT for the replica](wait), and give the lock back if it does not
answer. That survives this failover, though it does not make Redis a consensus system.

Or ask five independent servers and enter on a majority. That is *Redlock*: one server forgets A, and the four others that granted it remember.`,
    run: "redlock",
  },
};
