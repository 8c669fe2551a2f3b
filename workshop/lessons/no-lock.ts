import type { Plan } from "../../lab/model/plan.js";
import { at, client } from "../../lab/model/verbs.js";
import type { Lesson } from "../protocol.js";
import { HELD, OVERLAP_ONLY, OVERSOLD } from "./claims.js";

const plan: Plan = {
  seed: 42,
  ttlMs: 1000,
  waitMs: 3000,
  clients: [client("A", { holdMs: 300 }), client("B", { start: at(100), holdMs: 300 })],
  faults: [],
};

export const noLock: Lesson = {
  id: "no-lock",
  title: "Two buyers, no lock",
  setting: `A shop has 100 tickets. To sell one, a client reads the stock, takes the payment, and writes back what it
read, less one.

The payment takes 300 ms. B starts 100 ms after A. Nothing crashes, and the network is perfect.`,
  runs: [
    { id: "race", label: "No lock", request: { lock: "no-lock", plan }, claim: OVERSOLD },
    { id: "locked", label: "With SETNX", request: { lock: "setnx-expire", plan }, claim: { ...HELD, grants: 2 } },
  ],
  predict: {
    question: "Two tickets are sold. What does the stock say?",
    run: "race",
    choices: [
      { text: "98: B comes second, so it goes second", when: HELD },
      { text: "98: they work at once, but both sales count", when: OVERLAP_ONLY },
      { text: "99: one sale is forgotten", when: OVERSOLD },
    ],
  },
  explanation: `Both read 100, so both write 99. Each step was correct. What went wrong lies *between* A's read and A's
write, where the number in A's hand grew old.

Two words will follow us through the course. An *overlap* is two clients inside at once. A *lost update* is the harm
that it can do: this shop will sell 101 tickets for 100 seats.`,
  fix: {
    text: `Let one in at a time. \`SETNX\` writes a key only if it is absent, so of two clients only one can succeed. The
other asks again until the key is gone.

With that lock B waits, reads 99 and writes 98. In case a holder dies, a second command gives the key an expiry. What
could go wrong?`,
    run: "locked",
  },
};
