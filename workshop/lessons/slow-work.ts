import type { Lesson } from "../protocol.js";
import { HELD, OVERLAP_ONLY, OVERSOLD } from "./claims.js";

export const slowWork: Lesson = {
  id: "slow-work",
  title: "The work outlasts the lease",
  setting: `This is the lock from the textbook: one \`SET\`, a unique value, a script to release. It has no bug that we know of.

The payment service is having a bad day, and A's work takes 1.5 s. The lease lasts 1 s. B is waiting.`,
  runs: [
    {
      id: "fixed",
      label: "Fixed lease",
      request: { lock: "set-nx-lua", scenario: "slow-work" },
      claim: { ...OVERSOLD, blame: "limit" },
    },
    { id: "renewed", label: "Watchdog", request: { lock: "watchdog", scenario: "slow-work" }, claim: HELD },
    {
      id: "cut-off",
      label: "Watchdog, cut off",
      request: { lock: "watchdog", scenario: "holder-cut-off" },
      claim: HELD,
    },
    {
      id: "hung",
      label: "Watchdog, hung work",
      request: { lock: "watchdog", scenario: "hung-holder" },
      claim: { shows: ["stuck"], blame: "limit" },
    },
  ],
  predict: {
    question: "No fault is injected at all. What happens?",
    run: "fixed",
    choices: [
      { text: "B waits until A is done", when: HELD },
      { text: "B gets in, and A writes over B's sale", when: OVERSOLD },
      { text: "B gets in, but A's late write is refused", when: OVERLAP_ONLY },
    ],
  },
  explanation: `Watch A's card as its key drains. What is true changes, and what A believes does not. Nobody tells a client
that its lease has ended, and the stock has never heard of the lock.

A longer TTL only moves the cliff, and makes everyone wait longer after each crash.`,
  fix: {
    text: `Keep the lease short, and renew it while you work. A *watchdog* does so every third of a TTL, and B waits.

A good one also keeps a deadline of its own, so that [cut off from Redis](cut-off) it stops the work before B gets in.
The price: it renews just as loyally for [work that hangs for ever](hung).`,
    run: "renewed",
  },
};
