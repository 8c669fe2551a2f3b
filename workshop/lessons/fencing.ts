import type { Lesson } from "../protocol.js";
import { HELD, OVERLAP_ONLY, OVERSOLD } from "./claims.js";

const lock = "fenced";

export const fencing: Lesson = {
  id: "fencing",
  title: "Let the stock say no",
  setting: `Each grant now comes with a number, one higher than the last: a *fencing token*. Clients show it with every read
and write, and the stock refuses a token below the highest that it has seen.

Back to the pause that beat the watchdog. A has token 1, and freezes for 2 s just before it writes.`,
  runs: [
    { id: "pause", label: "Pause", request: { lock, scenario: "gc-pause" }, claim: OVERLAP_ONLY },
    { id: "late-write", label: "Late write", request: { lock, scenario: "late-write" }, claim: HELD },
    {
      id: "failover",
      label: "Failover",
      request: { lock, scenario: "failover" },
      claim: { shows: ["token-order", "lost-update"] },
    },
    {
      id: "version",
      label: "Failover, guarded stock",
      request: { lock, scenario: "failover", guard: "version" },
      claim: { shows: ["token-order"], lacks: ["lost-update"] },
    },
  ],
  predict: {
    question: "What does the token change?",
    run: "pause",
    choices: [
      { text: "B is kept out until A wakes", when: HELD },
      { text: "Both are inside, but no sale is lost", when: OVERLAP_ONLY },
      { text: "Nothing: A still writes over B's sale", when: OVERSOLD },
    ],
  },
  explanation: `A is as wrong as ever, and it no longer matters. The stock has seen token 2, so it refuses token 1. The check
and the write are one step, in the one place where no pause can part them.

That also stops [a write that arrives after its release](late-write). But a token is only as good as its counter:
[after a failover](failover), Redis hands out the same one twice.`,
  fix: {
    text: `Draw tokens from something that does not forget, such as a consensus store or the database that holds the stock.

Or let the stock keep the number itself: write only if the version is still the one that you read. Here the token repeats,
and the version check saves the sale.`,
    run: "version",
  },
};
