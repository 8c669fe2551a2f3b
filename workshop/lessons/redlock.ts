import type { Lesson } from "../protocol.js";
import { HELD, OVERLAP_ONLY, OVERSOLD } from "./claims.js";

const lock = "redlock";

export const redlock: Lesson = {
  id: "redlock",
  title: "Redlock and the clock",
  setting: `Any two majorities of five share a server, and that server says yes only once. So runs the case for Redlock.

A cannot reach two of the servers, and wins the other three. Then someone corrects the clock on one of those three, a
second forward. B can reach all five.`,
  runs: [
    { id: "bare", label: "3 of 5, a jump", request: { lock, scenario: "quorum-clock-jump" }, claim: OVERSOLD },
    { id: "full", label: "5 of 5, a jump", request: { lock, scenario: "clock-jump" }, claim: HELD },
    { id: "restart", label: "Quick restart", request: { lock, scenario: "restart-empty" }, claim: OVERSOLD },
    { id: "delayed", label: "Delayed restart", request: { lock, scenario: "restart-delayed" }, claim: HELD },
  ],
  predict: {
    question: "One clock of five is wrong. Is it outvoted?",
    run: "bare",
    choices: [
      { text: "Yes: B cannot get a majority", when: HELD },
      { text: "No, but isValid() warns A in time", when: OVERLAP_ONLY },
      { text: "No: B gets in, and A notices nothing", when: OVERSOLD },
    ],
  },
  explanation: `Redis expires keys by its wall clock. The jump ended A's lease on the one server that both majorities
needed, so it said yes twice. A's own clock was right, and \`isValid()\` stayed true.

[With all five](full), A would have had votes to spare. With three, any forgetting is fatal:
[a restart with no data](restart) does the same.`,
  fix: {
    text: `The cures are rules for operators. Slew clocks, and never step them. Keep a server that lost its data down for a
whole TTL, as in this run, so that every lease it forgot is over when it returns.

Redlock is safe while such promises about time are kept. Is that good enough? Two experts disagreed.`,
    run: "delayed",
  },
};
